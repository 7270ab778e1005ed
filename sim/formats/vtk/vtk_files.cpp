#include "sim/formats/vtk/vtk_files.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkFieldData.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkTypeInt32Array.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLPolyDataWriter.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>

#include <fmt/format.h>
#include "sim/base/text.h"
#include "sim/formats/table/columns.h"

namespace dynascope {
namespace {

void add_text(vtkDataSet& data, const std::string& name, const std::string& text) {
  const vtkNew<vtkStringArray> array;
  array->SetName(name.c_str());
  array->InsertNextValue(text);
  data.GetFieldData()->AddArray(array);
}

std::array<int, 6> extent_of(const Slab& slab) {
  const Int3 from = slab.corner();
  const Int3 to = from + slab.size() - Int3{1, 1, 1};
  return {from.x, to.x, from.y, to.y, from.z, to.z};
}

void add_point_array(vtkDataSet& data, const NamedArray& named) {
  const int real = named.array.element() == Element::Float64 ? VTK_DOUBLE : VTK_FLOAT;
  const auto array =
      vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(named.array.element() == Element::Int32 ? VTK_INT : real));
  array->SetName(named.quantity.name.c_str());
  array->SetNumberOfComponents(named.components);
  if (array->Allocate(named.array.size()) == 0) throw std::bad_alloc();
  array->SetNumberOfTuples(named.array.size() / named.components);
  named.array.download(array->GetVoidPointer(0));
  data.GetPointData()->AddArray(array);
  if (!named.quantity.unit.empty()) add_text(data, named.quantity.name + "_unit", named.quantity.unit);
}

template <class T>
std::vector<T> fetched(const NamedArray& named) {
  std::vector<T> values(named.array.size() / named.components);
  named.array.download(values.data());
  return values;
}

// VTK puts an array's name into the XML as it is.
std::string xml_escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "<>&\"'";
  std::string escaped;
  for (const char c : text) {
    escaped += kMarkup.find(c) == std::string_view::npos ? std::string(1, c) : "&#" + std::to_string(int{c}) + ";";
  }
  return escaped;
}

template <class Array>
vtkSmartPointer<vtkDataArray> array_of(const std::vector<double>& values) {
  const auto array = vtkSmartPointer<Array>::New();
  if (!array->SetNumberOfValues(std::ssize(values))) throw std::bad_alloc();
  std::ranges::transform(values, array->GetPointer(0),
                         [](double value) { return static_cast<typename Array::ValueType>(value); });
  return array;
}

void add_columns(vtkFieldData& data, const std::vector<Column>& columns) {
  const std::vector<std::string> names = distinct_names(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto array = (columns[i].is_whole ? array_of<vtkIntArray> : array_of<vtkDoubleArray>)(columns[i].values);
    array->SetName(xml_escaped(names[i]).c_str());
    data.AddArray(array);
  }
}

template <vtkIdType Corners, class Cell>
vtkSmartPointer<vtkCellArray> cells_of(const std::vector<Cell>& cells) {
  static_assert(sizeof(Cell) == Corners * sizeof(vtkTypeInt32));
  const auto array = vtkSmartPointer<vtkCellArray>::New();
  if (cells.empty()) return array;
  const vtkNew<vtkTypeInt32Array> corners;
  if (!corners->SetNumberOfValues(Corners * std::ssize(cells))) throw std::bad_alloc();
  std::memcpy(corners->GetPointer(0), cells.data(), cells.size() * sizeof(Cell));
  array->SetData(Corners, corners);
  return array;
}

vtkSmartPointer<vtkPoints> points_of(const std::vector<Double3>& positions) {
  const auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetDataTypeToDouble();
  for (const Double3& p : positions) points->InsertNextPoint(p.x, p.y, p.z);
  return points;
}

// With expat 2.6 or its backports, the ParaView of Debian 12 and of Ubuntu fails on most files with appended data
// (VTK's issue 19258). Expat puts off an unfinished tag until its length has doubled. That happens in time if one of
// the reader's blocks ends 15 to 21 bytes into the AppendedData tag, so blanks move the tag there.
template <class Writer>
class PaddedWriter : public Writer {
 public:
  static PaddedWriter* New() { VTK_STANDARD_NEW_BODY(PaddedWriter); }  // NOLINT(readability-identifier-naming)

 protected:
  void WriteAppendedPiece(int index, vtkIndent indent) override {
    constexpr std::size_t kBlock = 4096;
    constexpr std::size_t kIntoTag = 18;
    Writer::WriteAppendedPiece(index, indent);
    const std::size_t until_tag = fmt::formatted_size("    </Piece>\n  </{}>\n  ", this->GetDataSetName());
    const std::size_t place = static_cast<std::size_t>(this->Stream->tellp()) + until_tag + kIntoTag;
    *this->Stream << std::string(kBlock - 1 - place % kBlock, ' ') << '\n';
  }
};

template <class Writer>
void write(const Path& path, const VtkMetadata& stamp, vtkDataSet& data) {
  const vtkNew<vtkDoubleArray> time;
  time->SetName("TimeValue");
  time->InsertNextValue(stamp.time);
  data.GetFieldData()->AddArray(time);
  add_text(data, "time_unit", stamp.time_unit);
  add_text(data, "length_unit", stamp.length_unit);

  AtomicFile file(path, data.GetActualMemorySize() * 1024);
  vtkObject::GlobalWarningDisplayOff();  // failures are reported below, in our own words
  const vtkNew<PaddedWriter<Writer>> writer;
  writer->SetFileName(file.temporary().c_str());
  writer->SetInputData(&data);
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();  // floats barely compress, and compressing is slower than a disk
  writer->SetHeaderTypeToUInt64();
  writer->SetBlockSize(std::size_t{4} << 20U);  // each block is a system call
  const bool written = writer->Write() == 1;
  const unsigned long code = writer->GetErrorCode();
  if (code == vtkErrorCode::OutOfDiskSpaceError) file.fail(ENOSPC);
  if (!written || code != vtkErrorCode::NoError)
    file.fail(code < vtkErrorCode::FirstVTKErrorCode ? static_cast<int>(code) : 0);
  file.commit();
}

}  // namespace

void write_vti(const Path& path, const VtkMetadata& stamp, const GridShape& grid, const std::vector<NamedArray>& fields,
               double row_interval) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(grid.points.x, grid.points.y, grid.points.z);
  image->SetOrigin(grid.origin.x, grid.origin.y, grid.origin.z);
  image->SetSpacing(grid.spacing, row_interval > 0 ? row_interval : grid.spacing, grid.spacing);
  for (const NamedArray& field : fields) add_point_array(*image, field);
  write<vtkXMLImageDataWriter>(path, stamp, *image);
}

void write_vti_piece(const Path& path, const VtkMetadata& stamp, const GridShape& grid, const Slab& piece,
                     const std::vector<NamedArray>& fields) {
  const vtkNew<vtkImageData> image;
  image->SetExtent(extent_of(piece).data());
  image->SetOrigin(grid.origin.x, grid.origin.y, grid.origin.z);
  image->SetSpacing(grid.spacing, grid.spacing, grid.spacing);
  for (const NamedArray& field : fields) add_point_array(*image, field);
  write<vtkXMLImageDataWriter>(path, stamp, *image);
}

void write_pvti(const Path& path, const VtkMetadata& stamp, const GridShape& grid,
                const std::vector<NamedArray>& fields, const std::vector<std::pair<Slab, std::string>>& pieces) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"PImageData\" version=\"1.0\" header_type=\"UInt64\">\n"
      "  <PImageData WholeExtent=\"{0}\" GhostLevel=\"0\" Origin=\"{1} {2} {3}\" Spacing=\"{4} {4} {4}\">\n"
      "    <FieldData>\n"
      "      <DataArray type=\"Float64\" Name=\"TimeValue\" NumberOfTuples=\"1\" format=\"ascii\">{5}</DataArray>\n"
      "    </FieldData>\n    <PPointData>\n",
      fmt::join(extent_of(Slab(grid.points)), " "), grid.origin.x, grid.origin.y, grid.origin.z, grid.spacing,
      stamp.time);
  for (const NamedArray& field : fields)
    text += fmt::format("      <PDataArray type=\"Float{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                        8 * element_bytes(field.array.element()), field.quantity.name, field.components);
  text += "    </PPointData>\n";
  for (const auto& [piece, file] : pieces)
    text += fmt::format("    <Piece Extent=\"{}\" Source=\"{}\"/>\n", fmt::join(extent_of(piece), " "), file);
  write_file(path, text + "  </PImageData>\n</VTKFile>\n");
}

void write_vtm(const Path& path, const std::vector<std::vector<std::string>>& blocks) {
  std::string text =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"vtkMultiBlockDataSet\" version=\"1.0\">\n  <vtkMultiBlockDataSet>\n";
  for (int block = 0; const std::vector<std::string>& files : blocks) {
    text += fmt::format("    <Block index=\"{0}\" name=\"block{0}\">\n", block++);
    for (int index = 0; const std::string& file : files)
      text += fmt::format("      <DataSet index=\"{}\" file=\"{}\"/>\n", index++, file);
    text += "    </Block>\n";
  }
  write_file(path, text + "  </vtkMultiBlockDataSet>\n</VTKFile>\n");
}

void write_network_vtp(const Path& path, const VtkMetadata& stamp, Double3 origin,
                       const std::vector<NamedArray>& arrays) {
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

void write_mesh_vtp(const Path& path, const VtkMetadata& stamp, const Mesh& mesh) {
  const vtkNew<vtkPolyData> surface;
  surface->SetPoints(points_of(mesh.vertices));
  surface->SetPolys(cells_of<3>(mesh.triangles));
  write<vtkXMLPolyDataWriter>(path, stamp, *surface);
}

void write_features_vtp(const Path& path, const VtkMetadata& stamp, const Features& features) {
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points_of(features.points));
  data->SetLines(cells_of<2>(features.segments));
  data->SetPolys(cells_of<3>(features.triangles));
  if (has_only_points(features)) {
    // Viewers draw only cells.
    std::vector<int> vertices(features.points.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    data->SetVerts(cells_of<1>(vertices));
  }
  add_columns(*data->GetPointData(), features.point_columns);
  add_columns(*data->GetCellData(), cell_columns(features));
  if (!features.coordinate_system.empty()) add_text(*data, "coordinate_system", plain_text(features.coordinate_system));
  write<vtkXMLPolyDataWriter>(path, stamp, *data);
}

}  // namespace dynascope
