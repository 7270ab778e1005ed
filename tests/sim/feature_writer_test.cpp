#include "sim/formats/points/feature_writer.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <vtkCellData.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataReader.h>
#include <vtkStringArray.h>
#include <vtkXMLPolyDataReader.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_reader.h"
#include "tests/support/files.h"
#include "tests/support/point_files.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

constexpr const char* kAwkwardName = "<a&b>\"%s\"é";

Features survey() {
  return {.dimensions = 3,
          .points = {{612000.1, 5340000.2, -0.0}, {612001.3, 5340000.2, 1.0 / 3}, {612000.1, 5340001.7, 1e-300}},
          .segments = {{0, 2}},
          .triangles = {{0, 1, 2}},
          .point_columns = {{"input_index", true, {4, 5, 7}}, {kAwkwardName, false, {0.1, NAN, 3}}},
          .segment_columns = {{"boundary_marker", true, {6}}},
          .triangle_columns = {{"area", false, {0.9}}},
          .coordinate_system = "PROJCS[\"<é & #>\", " + std::string(2000, 'a') + "]\\"};
}

Features cloud() {
  Features features = survey();
  features.segments = {};
  features.triangles = {};
  features.segment_columns = features.triangle_columns = {};
  return features;
}

std::string bits_of(const std::vector<Double3>& points) {
  std::string bits;
  for (const Double3& p : points) bits += packed(p);
  return bits;
}

std::string text_of(const Column& column) {
  return fmt::format("{}{}: {}; ", column.name, column.is_whole ? " whole" : "", fmt::join(column.values, " "));
}

std::string text_of(vtkFieldData& data) {
  std::string text;
  for (int k = 0; k < data.GetNumberOfArrays(); ++k) {
    vtkDataArray& array = *data.GetArray(k);
    Column column{array.GetName(), array.GetDataType() == VTK_INT};
    for (vtkIdType i = 0; i < array.GetNumberOfTuples(); ++i) column.values.push_back(array.GetTuple1(i));
    text += text_of(column);
  }
  return text;
}

class FeatureWriter : public testing::Test {
 protected:
  // Returns what the format could not hold.
  std::string write(const std::string& name, const Features& features) {
    return fmt::to_string(fmt::join(write_features(folder / name, features), " "));
  }

  Features read(const std::string& name) { return parse_features(contents(folder / name), folder / name); }

  template <class Reader>
  void expect_vtk_to_read(const std::string& name) {
    const auto round_trip = [&](const Features& features) {
      EXPECT_EQ(write(name, features), "");
      const vtkNew<Reader> reader;
      reader->SetFileName((folder / name).c_str());
      reader->Update();
      return vtkSmartPointer<vtkPolyData>(reader->GetOutput());
    };
    const Features features = survey();
    const vtkSmartPointer<vtkPolyData> data = round_trip(features);
    ASSERT_EQ(data->GetNumberOfPoints(), 3);
    ASSERT_EQ(data->GetNumberOfCells(), 2);
    std::vector<Double3> points(3);
    std::memcpy(static_cast<void*>(points.data()), data->GetPoints()->GetVoidPointer(0), 3 * sizeof(Double3));
    EXPECT_EQ(bits_of(points), bits_of(features.points));
    const vtkNew<vtkIdList> corners;
    data->GetCellPoints(0, corners);
    EXPECT_EQ(fmt::to_string(fmt::join(*corners, " ")), "0 2");
    data->GetCellPoints(1, corners);
    EXPECT_EQ(fmt::to_string(fmt::join(*corners, " ")), "0 1 2");
    EXPECT_EQ(text_of(*data->GetPointData()), text_of(features.point_columns[0]) + text_of(features.point_columns[1]));
    EXPECT_EQ(text_of(*data->GetCellData()), "boundary_marker whole: 6 -1; area: nan 0.9; ");
    auto* system = vtkStringArray::SafeDownCast(data->GetFieldData()->GetAbstractArray("coordinate_system"));
    ASSERT_NE(system, nullptr);
    EXPECT_EQ(system->GetValue(0), features.coordinate_system);
    EXPECT_EQ(round_trip(cloud())->GetNumberOfVerts(), 3);
  }

  TemporaryFolder folder;
};

TEST_F(FeatureWriter, VtkReadsBothOfItsFormats) {
  expect_vtk_to_read<vtkXMLPolyDataReader>("a.vtp");
  expect_vtk_to_read<vtkPolyDataReader>("a.vtk");
}

TEST_F(FeatureWriter, CloudsReadBackToTheSameBits) {
  const Features written = cloud();
  for (const std::string name : {"a.ply", "a.node", "a.geojson", "a.obj"}) {
    SCOPED_TRACE(name);
    const std::string omitted = write(name, written);
    const Features back = read(name);
    EXPECT_EQ(bits_of(back.points), bits_of(written.points));
    EXPECT_EQ(back.coordinate_system, written.coordinate_system);
    if (name == "a.obj") {
      EXPECT_THAT(omitted, HasSubstr("'input_index'"));
      continue;
    }
    EXPECT_EQ(omitted, "");
    ASSERT_GE(back.point_columns.size(), 2);
    EXPECT_EQ(text_of(back.point_columns.end()[-2]), text_of(written.point_columns[0]));
    EXPECT_EQ(text_of(back.point_columns.back()), text_of(written.point_columns[1]));
  }
}

TEST_F(FeatureWriter, MeshesKeepMapCoordinates) {
  for (const std::string name : {"a.ply", "a.obj", "a.STL"}) {
    write(name, survey());
    EXPECT_EQ(bits_of(parse_mesh(contents(folder / name), name).vertices), bits_of(survey().points)) << name;
  }
  EXPECT_THAT(contents(folder / "a.obj"), HasSubstr("\nl 1 3\n"));
}

TEST_F(FeatureWriter, StlIsBinaryWhereFloatsSuffice) {
  Features mesh{
      .dimensions = 3, .points = parse_obj(kTetrahedron).vertices, .triangles = parse_obj(kTetrahedron).triangles};
  EXPECT_EQ(write("a.stl", mesh), "");
  EXPECT_EQ(read("a.stl").points.size(), 4);
  mesh.points[0].x = 0.1;
  mesh.points.emplace_back();
  const std::string omitted = write("a.stl", mesh);
  EXPECT_THAT(omitted, HasSubstr("every digit"));
  EXPECT_THAT(omitted, HasSubstr("1 of 5"));
  EXPECT_EQ(contents(folder / "a.stl").size(), 84 + 4 * 50);
}

TEST_F(FeatureWriter, NodeFilesComeTogether) {
  write("a.ele", cloud());
  EXPECT_FALSE(std::filesystem::exists(folder / "a.poly"));
  EXPECT_EQ(write("a.ele", survey()), "");
  EXPECT_EQ(written_files("a.ele"), (std::vector<Path>{"a.node", "a.ele", "a.poly"}));
  EXPECT_EQ(contents(folder / "a.ele"), "# column \"area\"\n1 3 1\n1 1 2 3 0.9\n");
  const Features back = read("a.poly");
  EXPECT_EQ(bits_of(back.points), bits_of(survey().points));
  EXPECT_EQ(back.segments.at(0).to, 2);
  EXPECT_EQ(text_of(back.segment_columns.at(0)), "boundary_marker whole: 6; ");
}

TEST_F(FeatureWriter, GeoJsonHasAFeatureForEachCell) {
  EXPECT_THAT(write("a.geojson", survey()), HasSubstr(kAwkwardName));
  EXPECT_THAT(contents(folder / "a.geojson"), HasSubstr(R"({"area":0.9,"input_index":[4,5,7]})"));
  EXPECT_THAT(contents(folder / "a.geojson"), HasSubstr(R"({"boundary_marker":6,"input_index":[4,7]})"));
  EXPECT_EQ(read("a.geojson").polygons, (std::vector{0, 0, 0, -1}));
}

TEST_F(FeatureWriter, NamesCannotBreakAHeader) {
  Features features = cloud();
  features.point_columns[0].name = "X";
  features.point_columns[1].name = "a\nend_header\n";
  features.coordinate_system = "a\nelement vertex 9";
  write("a.ply", features);
  const Features back = read("a.ply");
  EXPECT_EQ(back.point_columns.at(0).name + " " + back.point_columns.at(1).name, "X_2 a_end_header");
  EXPECT_EQ(back.coordinate_system, "a element vertex 9");
}

TEST_F(FeatureWriter, RefusesWhatItCannotWrite) {
  EXPECT_THAT(refusal([] { check_writable("a.shp"); }), HasSubstr(".geojson"));
  for (const std::string& extension : writable_extensions()) {
    EXPECT_THROW(write("missing/a" + extension, survey()), ResourceError);
    EXPECT_NO_THROW(write("empty" + extension, {}));
  }
}

}  // namespace
}  // namespace dynascope
