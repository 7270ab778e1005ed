// Every preset's results, read back through VTK's own readers.
#include <gmock/gmock.h>
#include <vtkDataArray.h>
#include <vtkFieldData.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPolyDataReader.h>

#include <map>

#include "sim/engine/output_arrays.h"
#include "sim/results/results_writer.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using Export = OnEachPreset;
ON_EACH_PRESET(Export);

// The files of each time, by their names in the collection.
std::map<double, std::map<std::string, Path>> read_collection(const Path& folder) {
  const vtkNew<vtkXMLDataParser> parser;
  parser->SetFileName((folder / "results.pvd").c_str());
  std::map<double, std::map<std::string, Path>> times;
  if (parser->Parse() == 0) return times;
  vtkXMLDataElement* collection = parser->GetRootElement()->FindNestedElementWithName("Collection");
  for (int i = 0; i < collection->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement* entry = collection->GetNestedElement(i);
    times[std::stod(entry->GetAttribute("timestep"))][entry->GetAttribute("name")] =
        folder / entry->GetAttribute("file");
  }
  return times;
}

// Debian's VTK is mended, and reads a tag anywhere. Its ParaView is not: see PaddedWriter.
void expect_tag_where_every_paraview_reads_it(const Path& file) {
  const std::size_t left_in_block = 4096 - contents(file).find("<AppendedData") % 4096;
  EXPECT_GE(left_in_block, 15) << file;
  EXPECT_LE(left_in_block, 21) << file;
}

template <class T>
std::vector<T> point_values(vtkDataSet& data, const std::string& name) {
  vtkDataArray* array = data.GetPointData()->GetArray(name.c_str());
  if (array == nullptr) return {};
  const T* first = static_cast<const T*>(array->GetVoidPointer(0));
  return {first, first + array->GetNumberOfValues()};
}

Double3 triple(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

void expect_field(Run& run, const std::string& name, const Path& file) {
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkImageData& image = *reader->GetOutput();
  const GridShape grid = run.simulation().field(name).grid;
  EXPECT_TRUE((Int3{image.GetDimensions()[0], image.GetDimensions()[1], image.GetDimensions()[2]}) == grid.points);
  EXPECT_LT(length(triple(image.GetSpacing()) - Double3{1, 1, 1} * grid.spacing), 1e-12 * grid.spacing);
  EXPECT_LT(length(triple(image.GetOrigin()) - grid.origin), 1e-12 * grid.spacing);
  // The grid fills the domain, whether its points are cell centres or nodes.
  EXPECT_NEAR(image.GetBounds()[0] + image.GetBounds()[1], 2 * run.simulation().bounds().centre().x,
              1e-9 * grid.spacing);
  EXPECT_EQ(image.GetFieldData()->GetArray("TimeValue")->GetTuple1(0), run.clock().time());
  if (const FieldView view = run.simulation().field(name); view.precise != nullptr) {
    EXPECT_TRUE(point_values<double>(image, name) == fetch_values(run.executor(), view)) << name;
  } else {
    EXPECT_TRUE(point_values<float>(image, name) == fetch_field(run, name)) << name;
  }
}

void expect_space_time(Run& run, const std::string& name, const Path& file) {
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkImageData& image = *reader->GetOutput();
  const SpaceTimeView view = run.simulation().space_time(name);
  EXPECT_NEAR(image.GetBounds()[3], run.clock().time(), view.interval);
  EXPECT_EQ(point_values<float>(image, name),
            fetch<float>(run, view.field.samples.values, Index{view.rows} * view.field.grid.points.x));
}

void expect_geometry(Run& run, const Output& output, const Path& file) {
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkPolyData& data = *reader->GetOutput();
  if (output.type == Output::Type::Mesh) {
    const auto mesh = run.simulation().mesh(output.quantity.name);
    ASSERT_EQ(data.GetNumberOfPolys(), mesh->triangles.size());
    EXPECT_TRUE(triple(data.GetPoint(data.GetNumberOfPoints() - 1)) == mesh->vertices.back());
    return;
  }
  if (output.type == Output::Type::Surface) {
    const Features features = run.simulation().features(output.quantity.name);
    ASSERT_EQ(data.GetNumberOfPolys(), features.triangles.size());
    ASSERT_EQ(data.GetNumberOfLines(), features.segments.size());
    ASSERT_EQ(data.GetNumberOfPoints(), features.points.size());
    EXPECT_TRUE(features.points.empty() ||
                triple(data.GetPoint(data.GetNumberOfPoints() - 1)) == features.points.back());
    return;
  }
  const NetworkView view = run.simulation().network(output.quantity.name);
  ASSERT_EQ(data.GetNumberOfPoints(), view.nodes);
  ASSERT_EQ(data.GetNumberOfLines(), view.segments);
  ASSERT_GT(view.segments, 0);
  EXPECT_TRUE(triple(data.GetPoint(view.nodes - 1)) ==
              view.origin + fetch<Ball>(run, view.balls, view.nodes).back().centre.as<double>());
  EXPECT_EQ(data.GetCell(view.segments - 1)->GetPointId(0), fetch<Segment>(run, view.ends, view.segments).back().from);
  EXPECT_EQ(point_values<int>(data, "parent"), fetch<int>(run, view.parents, view.nodes));
  for (std::size_t i = 0; i < output.attributes.size(); ++i) {
    EXPECT_EQ(point_values<int>(data, output.attributes[i].name), fetch<int>(run, view.attributes[i], view.nodes));
  }
}

TEST_P(Export, ReadsBackWithTheRightValuesSpacingAndTimes) {
  const TemporaryFolder folder;
  {
    dynascope::Run run(executor(), small(preset(), 27));
    ResultsWriter writer(backend(), folder.path(), 0);
    for (int i = 0; i < 3; ++i) {
      run.advance(151);
      writer.add(run);
    }
    run.advance(50);  // while the last state is being written
    writer.finish();
  }
  const auto times = read_collection(folder.path());
  EXPECT_EQ(times.size(), 3);
  dynascope::Run run(executor(), small(preset(), 27));
  for (const auto& [time, files] : times) {
    run.advance(151);
    EXPECT_EQ(time, run.clock().time());
    for (const auto& [name, file] : files) expect_tag_where_every_paraview_reads_it(file);
    for (const Output& output : run.scene().type->outputs) {
      const std::string& name = output.quantity.name;
      if (!output.is_written || !run.simulation().offers(name)) continue;
      if (output.is_field()) {
        expect_field(run, name, files.at("fields"));
      } else if (output.type == Output::Type::SpaceTime) {
        expect_space_time(run, name, files.at(name));
      } else {
        expect_geometry(run, output, files.at(name));
      }
    }
  }
}

TEST_P(Export, ArraysAreTypedAndOutlastTheRun) {
  const Device device = executor().device();
  std::vector<std::pair<NamedArray, std::string>> held;
  const auto bytes_of = [](const Array& array) {
    std::string bytes(array.size() * element_bytes(array.element()), '\0');
    array.download(bytes.data());
    return bytes;
  };
  {
    Executor own(backend());
    dynascope::Run run(own, small(preset()));
    run.advance(20);
    for (const Output& output : run.scene().type->outputs) {
      if (!run.simulation().offers(output.quantity.name)) continue;
      const OutputArrays found = arrays_of(run, output, *std::make_shared<ArrayPool>(backend()));
      for (const NamedArray& named : found.arrays) held.emplace_back(named, bytes_of(named.array));
      const Array& first = found.arrays.at(0).array;
      if (!output.is_field() || first.element() != Element::Float32) continue;
      const std::vector<float> values = fetch_field(run, output.quantity.name);
      EXPECT_EQ(bytes_of(first), std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size()));
      const Int3 points = found.grid.points;
      const Index each = output.type == Output::Type::VectorField ? 3 : 1;
      EXPECT_THAT(std::vector(first.shape().begin(), first.shape().begin() + 3),
                  testing::ElementsAre(points.z, points.y, points.x));
      EXPECT_EQ(first.strides()[1], each * points.x);
    }
    run.advance(20);
  }
  ASSERT_FALSE(held.empty());
  for (const auto& [named, bytes] : held) {
    EXPECT_EQ(named.array.device(), device);
    EXPECT_TRUE(bytes_of(named.array) == bytes) << named.quantity.name;
  }
}

}  // namespace
}  // namespace dynascope
