// Legacy VTK files: polygons and strips, or the outer surface of a grid.
#include <vtkDataSet.h>
#include <vtkDataSetReader.h>
#include <vtkDataSetSurfaceFilter.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkStringOutputWindow.h>
#include <vtkTriangleFilter.h>

#include "sim/formats/mesh/importer/readers.h"

namespace dynascope {
namespace {

// VTK's filters trust these.
void check_cells(vtkDataSet& data) {
  const vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < data.GetNumberOfCells(); ++cell) {
    data.GetCellPoints(cell, corners);
    for (const vtkIdType corner : *corners) {
      if (corner < 0 || corner >= data.GetNumberOfPoints())
        throw InputError("cell " + std::to_string(cell) + " names a point that is not there; the file is damaged");
    }
  }
}

}  // namespace

GroupedMesh read_legacy_vtk(const std::string& bytes) {
  // VTK goes on after most faults, with only a message.
  const vtkNew<vtkStringOutputWindow> messages;
  vtkOutputWindow::SetInstance(messages);
  const auto check_messages = [&] {
    if (!messages->GetOutput().empty()) throw InputError("it is damaged, truncated or not a legacy VTK data set");
  };
  const vtkNew<vtkDataSetReader> reader;
  reader->ReadFromInputStringOn();
  reader->SetBinaryInputString(bytes.data(), static_cast<int>(bytes.size()));
  reader->Update();
  check_messages();
  if (reader->GetOutput() == nullptr) throw InputError("it holds no data set");
  check_cells(*reader->GetOutput());
  const vtkNew<vtkDataSetSurfaceFilter> surface;
  surface->SetInputData(reader->GetOutput());
  const vtkNew<vtkTriangleFilter> triangles;
  triangles->SetInputConnection(surface->GetOutputPort());
  triangles->PassLinesOff();
  triangles->PassVertsOff();
  triangles->Update();
  check_messages();

  vtkPolyData& data = *triangles->GetOutput();
  Mesh mesh;
  for (vtkIdType i = 0; i < data.GetNumberOfPoints(); ++i) {
    const double* p = data.GetPoint(i);
    mesh.vertices.push_back({p[0], p[1], p[2]});
  }
  const vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < data.GetNumberOfCells(); ++cell) {
    data.GetCellPoints(cell, corners);
    const auto corner = [&](int k) { return static_cast<int>(corners->GetId(k)); };
    mesh.triangles.push_back({corner(0), corner(1), corner(2)});
  }
  GroupedMesh whole;
  add_instance(whole, "", mesh, {});
  return whole;
}

}  // namespace dynascope
