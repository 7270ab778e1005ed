#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "sim/engine/checkpoint.h"
#include "sim/formats/points/feature_writer.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/point_sets.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

std::string as_table(const std::vector<Double3>& points) {
  std::string text;
  for (const Double3& p : points) text += fmt::format("{} {} {}\n", p.x, p.y, p.z);
  return text;
}

std::vector<Double3> on_sphere(int count, double radius = 1, Double3 centre = {}) {
  std::mt19937 random(1);
  std::vector<Double3> points = point_set("round", count, 3, random);
  for (Double3& p : points) p = centre + p * radius;
  return points;
}

double error_of(const std::vector<Double3>& points, const std::vector<Double3>& units) {
  double squares = 0;
  for (const Double3& p : points) {
    double least = HUGE_VAL;
    for (const Double3& unit : units) least = std::min(least, dot(p - unit, p - unit));
    squares += least;
  }
  return std::sqrt(squares / static_cast<double>(points.size()));
}

double volume_of(const Features& mesh) {
  double volume = 0;
  const auto corner = [&](int i) { return mesh.points[i] - mesh.points[0]; };
  for (const auto& [a, b, c] : mesh.triangles) volume += dot(corner(a), cross(corner(b), corner(c))) / 6;
  return volume;
}

std::string warnings_of(const Run& run) { return testing::PrintToString(run.simulation().warnings()); }

class NeuralGasRun : public OnEachBackend {
 protected:
  dynascope::Run finished(const Scene& scene) {
    dynascope::Run run(executor(), scene);
    run.advance(20'000, {.finished = true});
    EXPECT_TRUE(run.clock().is_finished);
    return run;
  }
  dynascope::Run learned(const Path& file, Index units, Changes changes = {}) {
    changes.emplace_back("units", units);
    Scene scene = preset_with("neural-gas/cloud", changes);
    scene.set_input(file);
    return finished(scene);
  }

  TemporaryFolder folder_;
};
ON_EACH_BACKEND(NeuralGasRun);

TEST_P(NeuralGasRun, ASphereOfAnyScaleOrOffsetGivesAnOutwardMeshAndItsTrueError) {
  for (const auto& [radius, centre] : {std::pair(1e-9, Double3{}), {2.0, {612000, 5340000, 300}}, {1e30, {}}}) {
    const std::vector<Double3> points = on_sphere(6000, radius, centre);
    const dynascope::Run run = learned(folder_.with("ball.xyz", as_table(points)), 400);
    const Features mesh = run.simulation().features("network");
    EXPECT_EQ(mesh.points.size(), 400);
    EXPECT_EQ(mesh.triangles.size(), 796);
    EXPECT_EQ(run.metric("genus"), 0);
    EXPECT_NEAR(volume_of(mesh) / std::pow(radius, 3), 4.1, 0.09);
    EXPECT_NEAR(run.metric("quantisation_error") / error_of(points, mesh.points), 1, 1e-6);
  }
}

TEST_P(NeuralGasRun, ColoursAndNormalsAreCarriedOverAndNormalsChooseTheSide) {
  std::string text = "x,y,z,Red,Green,Blue,nx,ny,nz\n";
  for (const Double3& p : on_sphere(6000))
    text += fmt::format("{},{},{},{},0.2,0,{},{},{}\n", p.x, p.y, p.z, (1 + p.z) / 2, -p.x, -p.y, -p.z);
  const Features mesh = learned(folder_.with("room.csv", text), 300).simulation().features("network");
  EXPECT_LT(volume_of(mesh), -4);
  for (std::size_t i = 0; i < mesh.points.size(); ++i) {
    EXPECT_NEAR(column(mesh.point_columns, "red")[i], 127.5 * (1 + mesh.points[i].z), 4);
    EXPECT_EQ(column(mesh.point_columns, "green")[i], 51);
    EXPECT_NEAR(column(mesh.point_columns, "nx")[i], -mesh.points[i].x, 0.04);
  }
}

TEST_P(NeuralGasRun, AnOpenSurfaceFacesUpAndKeepsItsRimAndItsLargeHole) {
  const dynascope::Run run = finished(scene_with("neural-gas", {{"shape", "ring"}, {"units", Index{600}}}));
  const Features mesh = run.simulation().features("network");
  for (const auto& [a, b, c] : mesh.triangles)
    ASSERT_GT(cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]).z, 0);
  // Euler's formula for an annulus.
  EXPECT_EQ(run.metric("boundary_edges"), 2 * run.metric("units") - run.metric("triangles"));
  EXPECT_EQ(run.metric("non_manifold_edges"), 0);
  EXPECT_TRUE(std::isnan(run.metric("genus")));
}

TEST_P(NeuralGasRun, DegenerateCloudsGiveTheSensibleResult) {
  for (const std::string text : {"1 2 3\n", "1 2 3\n1 2 3\nnan 0 0\n1 2 3\n"}) {
    const dynascope::Run run = learned(folder_.with("one.xyz", text), 100);
    EXPECT_TRUE(run.simulation().features("network").points == (std::vector<Double3>{{1, 2, 3}}));
    EXPECT_EQ(run.metric("quantisation_error"), 0);
    EXPECT_THAT(warnings_of(run), HasSubstr("one distinct point"));
  }
  const dynascope::Run few =
      learned(folder_.with("few.xyz", as_table(on_sphere(30)) + as_table(on_sphere(30)) + "1 NaN 1\n"), 5000);
  EXPECT_LE(few.metric("units"), 30);
  EXPECT_GE(few.metric("units"), 24);
  EXPECT_THAT(warnings_of(few), testing::AllOf(HasSubstr("30 distinct points"), HasSubstr("Rows skipped")));
  EXPECT_THAT(refusal([&] { learned(folder_.with("none.xyz", "x y z\n"), 10); }), HasSubstr("none.xyz"));

  std::mt19937 random(2);
  for (const std::string_view kind : kPointSets) {
    const dynascope::Run run = learned(folder_.with("hard.xyz", as_table(point_set(kind, 500, 3, random))), 60);
    EXPECT_TRUE(std::isfinite(run.metric("quantisation_error"))) << kind;
  }
}

TEST_P(NeuralGasRun, AFarOutlierIsCountedButChangesNothing) {
  std::vector<Double3> points = on_sphere(4000);
  const Features clean = learned(folder_.with("clean.xyz", as_table(points)), 200).simulation().features("network");
  points.push_back({1e12, -3e11, 5});
  const dynascope::Run run = learned(folder_.with("stray.xyz", as_table(points)), 200);
  EXPECT_TRUE(run.simulation().features("network").points == clean.points);
  EXPECT_NEAR(run.metric("quantisation_error") / error_of(points, clean.points), 1, 1e-9);
  EXPECT_THAT(warnings_of(run), HasSubstr("Far outliers: 1."));
  points.resize(4150, points.back());
  EXPECT_THAT(warnings_of(learned(folder_.with("more.xyz", as_table(points)), 20)), HasSubstr("outliers: 150."));
  points.resize(4800, points.back());
  const dynascope::Run blurred = learned(folder_.with("many.xyz", as_table(points)), 20);
  EXPECT_THAT(warnings_of(blurred), HasSubstr("detail is lost"));
  EXPECT_TRUE(std::isnan(blurred.metric("quantisation_error")));
}

TEST_P(NeuralGasRun, ACoarseMeshIsLearnedFromItsFaces) {
  dynascope::Run run = learned(folder_.with("tetrahedron.obj", kTetrahedron), 1500);
  EXPECT_EQ(run.metric("units"), 1500);
  EXPECT_THAT(warnings_of(run), HasSubstr("only 4 vertices"));
  run.edit("units", Index{3});
  dynascope::Run restored(executor(), run.scene(), run.snapshot());
  for (dynascope::Run* each : {&run, &restored}) each->advance(5);
  EXPECT_EQ(restored.state_hash(), run.state_hash());
  EXPECT_LE(learned(folder_ / "tetrahedron.obj", 1500, {{"input.points", "vertices"}}).metric("units"), 4);
}

TEST_P(NeuralGasRun, ItShrinksAndGrowsLiveAndUtilityFollowsAChange) {
  for (const std::string method : {"parallel", "sequential"}) {
    const auto error_after_change = [&](bool uses_utility) {
      dynascope::Run run = finished(scene_with(
          "neural-gas", {{"shape", "square"}, {"units", Index{300}}, {"utility", uses_utility}, {"method", method}}));
      for (const Index units : {100, 200}) {
        run.edit("units", units);
        run.advance(2000, {.finished = true});
        EXPECT_EQ(run.metric("units"), units);
      }
      run.edit("shape", "bubbles");
      run.advance(150);
      return run.metric("quantisation_error");
    };
    const double settled =
        finished(scene_with("neural-gas", {{"shape", "bubbles"}, {"units", Index{200}}})).metric("quantisation_error");
    EXPECT_LT(error_after_change(true), 1.05 * settled) << method;
    EXPECT_GT(error_after_change(false), error_after_change(true)) << method;
  }
}

TEST_P(NeuralGasRun, RealScansAreLearnedAsWellAsByTheReference) {
  if (!std::filesystem::exists(data_folder() / "clouds")) GTEST_SKIP() << "no real data";
  for (const char* name : {"bunny_ascii.ply", "horse_big_endian.ply", "milk.pcd", "vegetation_1_3.las"}) {
    const auto error_by = [&](const char* method) {
      return learned(data_folder() / "clouds" / name, 700, {{"method", method}, {"signals", Index{175'000}}})
          .metric("quantisation_error");
    };
    EXPECT_NEAR(error_by("parallel") / error_by("sequential"), 1, 0.05) << name;
  }
  EXPECT_EQ(learned(data_folder() / "clouds/igea_little_endian.ply", 3000).metric("genus"), 0);
}

TEST_P(NeuralGasRun, AFolderIsTrackedInTheOrderOfItsNumbersAndOutlivesItsFiles) {
  const Path scans = folder_ / "scans.v2";
  make_folder(scans);
  const Features shape =
      dynascope::Run(executor(), scene_with("neural-gas", {{"shape", "landscape"}, {"units", Index{2}}}))
          .simulation()
          .features("cloud");
  for (const int number : {8, 9, 10}) {
    std::vector<Double3> seen = shape.points;
    for (Double3& p : seen) p = p * 50 + Double3{1000.0 - 3 * (number - 8), 0, 0};
    write_file(scans / fmt::format("Scan{}.XYZ", number), as_table(seen));
  }
  write_file(scans / "notes.txt", "three passes");
  Scene scene = load_scene(scans.string() + "/");
  scene.parameters.set("units", Index{800});
  dynascope::Run run = finished(scene);
  const Features path = run.simulation().features("trajectory");
  ASSERT_EQ(path.points.size(), 3);
  // The origin is far from the cloud, so a small error in the turn moves it much.
  EXPECT_NEAR(path.points[1].x, 3, 0.2);
  EXPECT_NEAR(path.points[2].x, 6, 0.2);
  EXPECT_LT(run.metric("sensor_turn"), 0.3);

  write_checkpoint(run, run.scene(), folder_ / "saved.h5");
  std::filesystem::remove(scans / "Scan9.XYZ");
  write_scene(run.scene(), folder_ / "scene.toml");
  EXPECT_EQ(finished(read_scene(folder_ / "scene.toml")).state_hash(), run.state_hash());
  EXPECT_EQ(resume(executor(), folder_ / "saved.h5")->metric("quantisation_error"), run.metric("quantisation_error"));

  write_file(scans / "Scan9.XYZ", "nothing\n");
  EXPECT_THAT(refusal([&] { learned(scans, 10); }), HasSubstr("Scan9.XYZ"));
  EXPECT_THAT(refusal([&] { learned(folder_.with("cut.frames", scene.input->bytes->substr(0, 999)), 10); }),
              HasSubstr("cut short"));
  make_folder(folder_ / "empty");
  EXPECT_THAT(refusal([&] { learned(folder_ / "empty", 10); }), HasSubstr("two or more clouds"));
}

TEST(GraphmlFiles, HoldTheGraphAndKeepNamesAsText) {
  const TemporaryFolder folder;
  Features features{3, {{0, 0, 0}, {1, 2, 0.5}}, {{1, 0}}};
  features.point_columns = {{"a<b&c", true, {7, 8}}};
  write_features(folder / "net.graphml", features);
  const std::string text = contents(folder / "net.graphml");
  EXPECT_THAT(text, testing::Not(HasSubstr("a<b")));
  EXPECT_THAT(text, HasSubstr(R"(<data key="z">0.5</data><data key="node0">8</data></node>)"));
  EXPECT_THAT(text, HasSubstr(R"(<edge source="n1" target="n0"></edge>)"));
}

}  // namespace
}  // namespace dynascope
