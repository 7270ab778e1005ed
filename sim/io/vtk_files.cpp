#include "sim/io/vtk_files.h"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkFieldData.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLPolyDataWriter.h>

#include <cerrno>

namespace dynascope {
namespace {

void add_text(vtkDataSet& data, const std::string& name, const std::string& text) {
  const vtkNew<vtkStringArray> array;
  array->SetName(name.c_str());
  array->InsertNextValue(text);
  data.GetFieldData()->AddArray(array);
}

void add_point_array(vtkDataSet& data, const PendingArray& pending) {
  const int real = pending.element == Element::Float64 ? VTK_DOUBLE : VTK_FLOAT;
  const auto array =
      vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(pending.element == Element::Int32 ? VTK_INT : real));
  array->SetName(pending.quantity.name.c_str());
  array->SetNumberOfComponents(pending.components);
  if (array->Allocate(pending.tuples * pending.components) == 0) throw std::bad_alloc();
  array->SetNumberOfTuples(pending.tuples);
  pending.fetch(array->GetVoidPointer(0));
  data.GetPointData()->AddArray(array);
  if (!pending.quantity.unit.empty()) add_text(data, pending.quantity.name + "_unit", pending.quantity.unit);
}

template <class T>
std::vector<T> fetched(const PendingArray& pending) {
  std::vector<T> values(pending.tuples);
  pending.fetch(values.data());
  return values;
}

template <class Writer>
void write(const Path& path, const Stamp& stamp, vtkDataSet& data) {
  const vtkNew<vtkDoubleArray> time;
  time->SetName("TimeValue");
  time->InsertNextValue(stamp.time);
  data.GetFieldData()->AddArray(time);
  add_text(data, "time_unit", stamp.time_unit);
  add_text(data, "length_unit", stamp.length_unit);

  AtomicFile file(path, data.GetActualMemorySize() * 1024);
  vtkObject::GlobalWarningDisplayOff();  // failures are reported below, in our own words
  const vtkNew<Writer> writer;
  writer->SetFileName(file.temporary().c_str());
  writer->SetInputData(&data);
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();  // floats barely compress, and compressing is slower than a disk
  writer->SetHeaderTypeToUInt64();
  const bool written = writer->Write() == 1;
  const unsigned long code = writer->GetErrorCode();
  if (code == vtkErrorCode::OutOfDiskSpaceError) file.fail(ENOSPC);
  if (!written || code != vtkErrorCode::NoError)
    file.fail(code < vtkErrorCode::FirstVTKErrorCode ? static_cast<int>(code) : 0);
  file.commit();
}

}  // namespace

void write_vti(const Path& path, const Stamp& stamp, const GridShape& grid, const std::vector<PendingArray>& fields,
               double row_interval) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(grid.points.x, grid.points.y, grid.points.z);
  image->SetOrigin(grid.origin.x, grid.origin.y, grid.origin.z);
  image->SetSpacing(grid.spacing, row_interval > 0 ? row_interval : grid.spacing, grid.spacing);
  for (const PendingArray& field : fields) add_point_array(*image, field);
  write<vtkXMLImageDataWriter>(path, stamp, *image);
}

void write_network_vtp(const Path& path, const Stamp& stamp, Double3 origin, const std::vector<PendingArray>& arrays) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  const vtkNew<vtkFloatArray> radii;
  radii->SetName("radius");
  for (const Ball& ball : fetched<Ball>(arrays[0])) {
    const Double3 p = origin + ball.centre.as<double>();
    points->InsertNextPoint(p.x, p.y, p.z);
    radii->InsertNextValue(ball.radius);
  }
  const vtkNew<vtkCellArray> lines;
  for (const Segment& segment : fetched<Segment>(arrays[1])) lines->InsertNextCell({segment.from, segment.to});
  const vtkNew<vtkPolyData> network;
  network->SetPoints(points);
  network->SetLines(lines);
  network->GetPointData()->AddArray(radii);
  for (std::size_t i = 2; i < arrays.size(); ++i) add_point_array(*network, arrays[i]);
  write<vtkXMLPolyDataWriter>(path, stamp, *network);
}

void write_mesh_vtp(const Path& path, const Stamp& stamp, const Mesh& mesh) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Double3& p : mesh.vertices) points->InsertNextPoint(p.x, p.y, p.z);
  const vtkNew<vtkCellArray> triangles;
  for (const auto& [a, b, c] : mesh.triangles) triangles->InsertNextCell({a, b, c});
  const vtkNew<vtkPolyData> surface;
  surface->SetPoints(points);
  surface->SetPolys(triangles);
  write<vtkXMLPolyDataWriter>(path, stamp, *surface);
}

}  // namespace dynascope
