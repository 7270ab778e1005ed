#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "benchmarks/peer.h"
#include "benchmarks/peer_problem.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/point_sets.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Scene scene_of(const std::string& name, const std::string& text, const Changes& changes = {}) {
  Scene scene = preset_with("geometry/delaunay", changes);
  scene.input = Input{name, "", std::make_shared<const std::string>(text)};
  return scene;
}

class GeometryRun : public OnEachBackend {
 protected:
  dynascope::Run finished(const Scene& scene) {
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    return run;
  }

  dynascope::Run finished(const std::vector<Double3>& points, const std::vector<Segment>& segments,
                          const Changes& changes) {
    std::string text = fmt::format("{} {} 0 0\n", points.size(), segments.empty() ? 3 : 2);
    for (std::size_t i = 0; i < points.size(); ++i)
      text += fmt::format("{} {} {} {}\n", i, points[i].x, points[i].y,
                          segments.empty() ? fmt::to_string(points[i].z) : "");
    if (segments.empty()) return finished(scene_of("points.node", text, changes));
    text += fmt::format("{} 0\n", segments.size());
    for (std::size_t i = 0; i < segments.size(); ++i)
      text += fmt::format("{} {} {}\n", i, segments[i].from, segments[i].to);
    return finished(scene_of("points.poly", text + "0\n", changes));
  }

  std::vector<int> ask_cgal(const std::string& task, const std::vector<Double3>& points,
                            const std::vector<Segment>& segments = {}) {
    const geometry::PeerProblem problem(points, segments);
    EXPECT_TRUE(run_peer("cgal_peer", {task, problem.path(), folder_ / "corners"}));
    const std::string bytes = contents(folder_ / "corners");
    std::vector<int> corners(bytes.size() / sizeof(int));
    bytes.copy(reinterpret_cast<char*>(corners.data()), bytes.size());
    return corners;
  }

  TemporaryFolder folder_;
};
ON_EACH_BACKEND(GeometryRun);

std::set<std::set<int>> as_triangles(const std::vector<int>& corners) {
  std::set<std::set<int>> triangles;
  for (std::size_t i = 0; i < corners.size(); i += 3) triangles.insert({corners[i], corners[i + 1], corners[i + 2]});
  return triangles;
}

std::set<std::set<int>> triangles_of(const Run& run) {
  const Features mesh = run.simulation().features("mesh");
  std::vector<int> corners;
  for (const auto& triangle : mesh.triangles) {
    for (const int corner : triangle)
      corners.push_back(static_cast<int>(column(mesh.point_columns, "input_index")[corner]));
  }
  return as_triangles(corners);
}

// Ties are broken by the same rule, so even cocircular points get the same triangles.
TEST_P(GeometryRun, TrianglesAreCgals) {
  if (!has_peer("cgal_peer")) GTEST_SKIP() << "build with -DDYNASCOPE_EXTRA_TESTS=ON";
  std::mt19937 random(11);
  for (const std::string_view kind : kPointSets) {
    for (const int count : {5, 40, 1500}) {
      const std::vector<Double3> points = point_set(kind, count, 2, random);
      EXPECT_EQ(triangles_of(finished(points, {}, {})), as_triangles(ask_cgal("delaunay", points))) << kind << count;
      // Segments from one point cannot cross.
      std::vector<Segment> spokes = random_segments(8, count, random);
      for (Segment& spoke : spokes) spoke.from = 0;
      EXPECT_EQ(triangles_of(finished(points, spokes, {})), as_triangles(ask_cgal("delaunay", points, spokes)))
          << kind << count;
    }
  }
}

TEST_P(GeometryRun, HullCornersAreCgals) {
  if (!has_peer("cgal_peer")) GTEST_SKIP() << "build with -DDYNASCOPE_EXTRA_TESTS=ON";
  std::mt19937 random(12);
  for (const std::string_view kind : kPointSets) {
    for (const int dimensions : {2, 3}) {
      for (const int count : {9, 60, 1500}) {
        const std::vector<Double3> points = point_set(kind, count, dimensions, random);
        const Features hull =
            finished(points, {}, {{"task", "hull"}, {"dimensions", Index{dimensions}}}).simulation().features("mesh");
        const std::vector<double>& own = column(hull.point_columns, "input_index");
        EXPECT_THAT(ask_cgal(dimensions == 2 ? "hull2" : "hull3", points), testing::UnorderedElementsAreArray(own))
            << kind << dimensions << " " << count;
      }
    }
  }
}

TEST_P(GeometryRun, ResultsKeepInputIndicesColumnsAndTheCoordinateSystem) {
  const std::string survey = "x,y,z,classification\n0,0,1,2\n1,1,9,5\nnan,0,0,2\n4,0,2,2\n0,0,7,2\n0,4,3,2\n";
  const Features ground = finished(scene_of("survey.csv", survey, {{"class", "ground"}})).simulation().features("mesh");
  EXPECT_THAT(column(ground.point_columns, "input_index"), ElementsAre(0, 3, 5));
  EXPECT_THAT(column(ground.point_columns, "classification"), ElementsAre(2, 2, 2));
  EXPECT_EQ(ground.points[0].z, 1);
  EXPECT_THAT(column(ground.triangle_columns, "area"), ElementsAre(8));
  EXPECT_THAT(column(ground.triangle_columns, "smallest_angle"), ElementsAre(45));
  EXPECT_THAT(refusal([&] { finished(scene_of("survey.csv", survey, {{"class", "water"}})); }),
              HasSubstr("survey.csv"));

  const Features crossed = finished(scene_of("map.geojson", R"({"type": "MultiLineString",
      "crs": {"type": "name", "properties": {"name": "EPSG:32617"}},
      "coordinates": [[[0, 0, 0], [2, 2, 4]], [[0, 2, 4], [2, 0, 4]]]})"))
                               .simulation()
                               .features("mesh");
  EXPECT_EQ(crossed.coordinate_system, "EPSG:32617");
  EXPECT_THAT(column(crossed.point_columns, "input_index"), ElementsAre(0, 1, 2, 3, -1));
  EXPECT_TRUE((crossed.points.back() == Double3{1, 1, 3}));
}

TEST_P(GeometryRun, DegenerateInputGivesTheLowerAnswerAndSaysSo) {
  const auto warnings = [&](const std::string& text, const Changes& changes, double vertices) {
    const dynascope::Run run = finished(scene_of("points.txt", text, changes));
    EXPECT_EQ(run.metric("vertices"), vertices);
    EXPECT_EQ(run.simulation().features("mesh").points.size(), vertices);
    return testing::PrintToString(run.simulation().warnings());
  };
  const Changes hull = {{"task", "hull"}};
  EXPECT_THAT(warnings("1 2\n1 2\n", {{"voronoi", true}}, 1), HasSubstr("one distinct point"));
  EXPECT_THAT(warnings("0 0\n2 2\n1 1\n", {}, 3), HasSubstr("collinear"));
  EXPECT_THAT(warnings("0 0 0\n0 0 2\n0 0 1\n", hull, 2), HasSubstr("collinear"));
  EXPECT_THAT(warnings("0 0 0\n0 0 2\n0 1 1\n", hull, 3), HasSubstr("coplanar"));
  EXPECT_THAT(warnings("0 0\n2 0\n1 1\n", {{"keep", "inside"}}, 3), HasSubstr("no segments"));
  EXPECT_EQ(warnings("0 0\n2 0\n1 1\n", hull, 3), "{}");
  EXPECT_THAT(refusal([&] { finished(scene_of("far.xy", "0 0\n1 1e60\n")); }),
              HasSubstr("far.xy: point 2 has y = 1e+60"));
}

TEST_P(GeometryRun, TheResultFollowsAddedAndDraggedPoints) {
  const std::string ring = R"({"type": "Polygon", "coordinates": [[[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]]})";
  dynascope::Run run = finished(scene_of("square.geojson", ring, {{"keep", "inside"}, {"check", true}}));
  // The ring's closing repeat goes with its first point.
  run.paint({"drag", 0, 0.5, {{0.1, 0.1}, {1, 1}}});
  run.paint({"drag", 0, 0.5, {{1, 1}, {3, 3}}});
  EXPECT_EQ(run.metric("area"), 4);
  run.advance(3);
  run.paint({"add", 0, 0.5, {{3.2, 3.2}}});
  run.paint({"add", 0, 0.5, {{3.2, 3.2}, {3.5, 3.5}}});
  EXPECT_EQ(run.metric("triangles"), 4);
  EXPECT_EQ(run.metric("faults"), 0);
  EXPECT_TRUE((run.simulation().features("mesh").points.back() == Double3{3.5, 3.5}));
  // A scene that ends when it is finished still waits for its edits.
  EXPECT_EQ(finished(run.scene()).state_hash(), run.state_hash());
}

TEST_P(GeometryRun, TheCountIsLiveAndEachStepIsARound) {
  dynascope::Run run(executor(), preset_with("geometry/delaunay", {{"count", Index{1000}}}));
  for (double before = 0; !run.clock().is_finished; run.advance(1)) {
    EXPECT_GE(run.metric("vertices"), before);
    before = run.metric("vertices");
    EXPECT_LT(before, 1000);
  }
  EXPECT_THAT(run.clock().step, testing::AllOf(testing::Gt(9), testing::Lt(20)));
  run.edit("count", Index{5000});
  EXPECT_EQ(run.metric("vertices"), 5000);
}

TEST_P(GeometryRun, VoronoiEdgesAreNearestToTheirTwoSites) {
  for (const char* generator : {"clusters", "grid", "islands"}) {
    const dynascope::Run run =
        finished(preset_with("geometry/voronoi", {{"generator", generator}, {"count", Index{144}}}));
    const std::vector<Double3> sites = run.simulation().features("mesh").points;
    const Features edges = run.simulation().features("voronoi");
    EXPECT_GE(edges.segments.size(), 2 * 11 * 12);
    for (std::size_t i = 0; i < edges.segments.size(); ++i) {
      for (const Double3 end : {edges.points[edges.segments[i].from], edges.points[edges.segments[i].to]}) {
        const auto distance = [&](Double3 site) { return length(site - end); };
        const double least = distance(std::ranges::min(sites, {}, distance));
        for (const char* side : {"left_site", "right_site"})
          EXPECT_NEAR(distance(sites[static_cast<int>(column(edges.segment_columns, side)[i])]), least, 1e-9)
              << generator;
      }
    }
  }
}

TEST(GeometryScene, OnlyWhatFinishesMayEndSo) {
  EXPECT_THAT(refusal([] { parse_scene("simulation = 'granular'\nend.finished = true", "grains.toml"); }),
              HasSubstr("never finishes"));
}

}  // namespace
}  // namespace dynascope
