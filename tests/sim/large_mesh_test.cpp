// Meshes of many chunks, whose loops run on several threads.
#include <gmock/gmock.h>
#include <omp.h>

#include <random>

#include "benchmarks/large_inputs.h"
#include "sim/base/mesh_cells.h"
#include "sim/base/mesh_topology.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_reader.h"
#include "sim/models/fluid/mouths.h"
#include "sim/scene/objects.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

class LargeMesh : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(5); }
  void TearDown() override { omp_set_num_threads(threads_); }

 private:
  int threads_ = omp_get_max_threads();
};

TEST_F(LargeMesh, WeldingNumbersTheVerticesInTheOrderOfTheirFirstUse) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const auto coordinate = [&] { return static_cast<double>(random() % 20) * (random() % 2 == 0 ? 0.1 : -0.1); };
  Mesh soup;
  soup.vertices.resize(300'000);
  for (Double3& p : soup.vertices) p = {coordinate(), coordinate(), coordinate()};
  soup.triangles.resize(200'000);
  for (auto& triangle : soup.triangles) {
    for (int& corner : triangle) corner = static_cast<int>(random() % soup.vertices.size());
  }
  Mesh wanted;
  std::map<std::array<double, 3>, int> numbers;
  for (const auto& [a, b, c] : soup.triangles) {
    const std::array corners{soup.vertices[a], soup.vertices[b], soup.vertices[c]};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
    std::array<int, 3>& triangle = wanted.triangles.emplace_back();
    for (int k = 0; const Double3& p : corners) {
      const auto [number, is_new] = numbers.emplace(std::array{p.x, p.y, p.z}, numbers.size());
      if (is_new) wanted.vertices.push_back(p);
      triangle[k++] = number->second;
    }
  }
  ASSERT_LT(wanted.triangles.size(), soup.triangles.size());
  soup.weld();
  EXPECT_TRUE(soup.vertices == wanted.vertices);
  EXPECT_TRUE(soup.triangles == wanted.triangles);
}

TEST_F(LargeMesh, ABinaryStlGivesBackItsMeshWithTheSameSumsOnAnyThreads) {
  const Mesh ball = rippled_ball(200'000);
  const Mesh read = parse_mesh(as_binary_stl(ball), "ball.stl");
  EXPECT_TRUE(read.triangles == ball.triangles);
  ASSERT_EQ(read.vertices.size(), ball.vertices.size());
  const double area = read.area();
  EXPECT_NEAR(area, ball.area(), 1e-5 * area);
  omp_set_num_threads(1);
  EXPECT_EQ(read.area(), area);
}

TEST_F(LargeMesh, SidesPiecesMouthsAndCavitiesAreFound) {
  Mesh bend = corrugated_bend(200'000);
  const auto count_of = [&](int kind) {
    const MeshSides sides(bend);
    int count = 0;
    for (int side = 0; side < sides.count(); ++side) {
      count += sides.opposite(side) == kind ? 1 : 0;
      if (sides.opposite(side) < 0) continue;
      EXPECT_EQ(sides.opposite(sides.opposite(side)), side);
      EXPECT_EQ(sides.ends(sides.opposite(side)), sides.ends(side));
    }
    return count;
  };
  const std::vector<fluid::Mouth> mouths = fluid::find_mouths(bend);
  ASSERT_EQ(mouths.size(), 2);
  EXPECT_EQ(count_of(MeshSides::kNone), mouths[0].loop.size() + mouths[1].loop.size());
  bend.triangles.push_back(bend.triangles[100'000]);
  EXPECT_EQ(count_of(MeshSides::kSeveral), 9);

  Mesh hollow = rippled_ball(150'000);
  Mesh cavity = hollow;
  cavity.move_vertices([](Double3 p) { return p * 0.5; });
  hollow.append(cavity);
  const std::vector<int> pieces = connected_pieces(hollow);
  EXPECT_EQ(std::ranges::count(pieces, 0), cavity.triangles.size());
  EXPECT_EQ(std::ranges::count(pieces, 1), cavity.triangles.size());
  const mesh::Shape shape = shape_of(hollow, {}, 1);
  EXPECT_TRUE(shape.is_closed);
  EXPECT_TRUE(shape.depths == pieces);
}

TEST_F(LargeMesh, ASurveyKeepsItsOrderWithoutItsNoise) {
  const PointFile file = parse_features(survey_as_las(200'000), "hills.las");
  ASSERT_EQ(file.points.size(), 199'800);
  EXPECT_EQ(file.flagged_points.back(), 199'000);
  EXPECT_EQ(file.input_indices[150'000], 150'151);
  EXPECT_THAT(file.classes, testing::ElementsAre(2));
  for (const Column& column : file.point_columns) EXPECT_EQ(column.values.size(), file.points.size());
  const PointFile all = parse_features(survey_as_las(200'000), "hills.las", {.keeps_noise = true});
  EXPECT_TRUE(all.points[150'151] == file.points[150'000]);
}

TEST(ParsedInput, IsSharedByCopiesUntilTheirBytesDiffer) {
  const TemporaryFolder folder;
  const Input file = read_object_file("", folder.with("a.obj", kTetrahedron));
  Input copy = file;
  const std::shared_ptr<const Assembly> parsed = file.assembly();
  EXPECT_EQ(copy.assembly(), parsed);
  copy.bytes = std::make_shared<const std::string>("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_EQ(copy.assembly()->parts[0].mesh.triangles.size(), 1);
  EXPECT_EQ(file.assembly()->parts[0].mesh.triangles.size(), 4);
}

}  // namespace
}  // namespace dynascope
