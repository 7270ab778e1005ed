// What is inside a mesh and what is outside, in each simulation that asks.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <random>

#include "sim/analysis/probe_sampler.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using Insides = OnEachBackend;
ON_EACH_BACKEND(Insides);

Scene with_mesh(Scene scene, const Mesh& mesh) {
  std::string obj;
  for (const Double3& p : mesh.vertices)
    obj += fmt::format("v {:.9f} {:.9f} {:.9f}\n", p.x + 3e-11, p.y + 3e-11, p.z + 3e-11);
  for (const auto& [a, b, c] : mesh.triangles) obj += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  scene.input = Input{"input.obj", "", std::make_shared<const std::string>(obj)};
  return scene;
}

// A line in the plane of x and the radius, turned about the line y = z = `middle`.
Mesh revolved(const std::vector<std::pair<double, double>>& line, double middle = 0) {
  Mesh mesh;
  for (std::size_t k = 1; k < line.size(); ++k) {
    mesh.add_surface(1, 48, [&](double u, double v) {
      const auto [x, radius] = line[u == 0 ? k - 1 : k];
      return Double3{x, middle + radius * std::cos(2 * pi * v), middle + radius * std::sin(2 * pi * v)};
    });
  }
  return mesh;
}

double sum_of(const Run& run, const std::string& field) {
  const std::vector<double> values = values_of(run, field);
  return std::reduce(values.begin(), values.end());
}

TEST_P(Insides, NestedShellsAlternateAndCrossingOnesUnite) {
  // A mask is 46 cells across here.
  const auto volume = [&](const Mesh& mesh, int depth) {
    const dynascope::Run run(executor(), with_mesh(reaction_on({48, 48, depth}, "du/dt = 0"), mesh));
    return sum_of(run, "mask") / std::pow(23, depth > 1 ? 3 : 2);
  };
  Mesh nested;
  for (const double radius : {0.8, 1.0, 0.5}) nested.add_sphere({}, radius);
  EXPECT_NEAR(volume(nested, 48), 4 * pi / 3 * (1 - 0.512 + 0.125), 0.04);
  EXPECT_NEAR(volume(nested, 1), pi * (1 - 0.64 + 0.25), 0.05);

  Mesh crossing;
  crossing.add_box({{-1, -1, -1}, {10 / 23.0, 1, 1}});
  crossing.add_box({{0, -12 / 23.0, -12 / 23.0}, {1, 12 / 23.0, 12 / 23.0}});
  EXPECT_NEAR(volume(crossing, 48), (33 * 46 * 46 + 13 * 24 * 24) / std::pow(23, 3), 1e-9);

  Mesh ring = revolved({{-1, 0.5}, {-1, 1}, {1, 1}, {1, 0.5}, {-1, 0.5}});
  for (Double3& p : ring.vertices) std::swap(p.x, p.z);
  EXPECT_NEAR(volume(ring, 1), pi * 0.75, 0.05);
}

TEST_P(Insides, AHollowBodyIsSolidOnlyInItsWall) {
  Mesh shell;
  shell.add_box({{0.25, 0.25, 0.25}, {0.75, 0.75, 0.75}});
  shell.add_box({{0.375, 0.375, 0.375}, {0.625, 0.625, 0.625}});
  dynascope::Run run(
      executor(),
      with_mesh(
          scene_with("fluid", {{"size", Double3{2, 1, 1}}, {"resolution", Index{64}}, {"body.keeps_place", true}}),
          shell));
  EXPECT_EQ(sum_of(run, "solid"), 16 * 16 * 16 - 8 * 8 * 8);
  run.advance(400);
  EXPECT_TRUE(run.check_health());
}

TEST_P(Insides, APipeCarriesPoiseuillesFlowInItsBore) {
  const Scene duct = scene_with("fluid", {{"size", Double3{0.125, 1, 1}},
                                          {"resolution", Index{32}},
                                          {"boundary.x", "periodic"},
                                          {"boundary.y", "wall"},
                                          {"boundary.z", "wall"},
                                          {"start", "rest"},
                                          {"acceleration", 0.1},
                                          {"viscosity", 0.05},
                                          {"speed", 0.1},
                                          {"smagorinsky", 0.0},
                                          {"collision", "trt"},
                                          {"body.keeps_place", true}});
  for (const Mesh& pipe : {revolved({{0, 0.4}, {0.125, 0.4}}, 0.5),
                           revolved({{0, 0.4}, {0.125, 0.4}, {0.125, 0.5}, {0, 0.5}, {0, 0.4}}, 0.5)}) {
    dynascope::Run run(executor(), with_mesh(duct, pipe));
    run.advance_to({.time = 5});
    EXPECT_NEAR(run.metric("max_speed"), 0.1 * 0.16 / (4 * 0.05), 0.0008);
  }
}

TEST_P(Insides, APipeFromInletToOutletIsOpen) {
  const dynascope::Run run(
      executor(),
      with_mesh(
          scene_with("fluid", {{"size", Double3{2, 1, 1}}, {"resolution", Index{32}}, {"body.keeps_place", true}}),
          revolved({{0, 0.4}, {2, 0.4}}, 0.5)));
  EXPECT_EQ(sum_of(run, "solid"), 0);
}

TEST_P(Insides, ASymmetricBodyHasNoLiftWhereverItsEdgesFall) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    // In halves of a cell, so that edges fall on cells' corners and on their centres.
    const double side = static_cast<double>(12 + random() % 8) / 2;
    const auto rows = static_cast<double>(24 + random() % 2);
    const Index dimensions = trial % 3 == 0 ? 3 : 2;
    dynascope::Run run(executor(), scene_with("fluid", {{"dimensions", dimensions},
                                                        {"size", Double3{4, rows / 10, rows / 10}},
                                                        {"resolution", Index{40}},
                                                        {"body.shape", "cube"},
                                                        {"body.length", side / 10},
                                                        {"body.position", Double3{0.25, 0.5, 0.5}},
                                                        {"body.yaw", trial % 4 == 1 ? 45.0 : 0.0},
                                                        {"reynolds", 20.0}}));
    run.advance(300);
    EXPECT_NEAR(run.metric("lift") / run.metric("drag"), 0, 3e-4)
        << side << " cells in " << rows << ", trial " << trial;
  }
}

TEST_P(Insides, ALevelSheetHasNoLiftOnOrBetweenCells) {
  Mesh sheet;
  sheet.add_surface(1, 1, [](double u, double v) { return Double3{u, v, 0}; });
  for (const double height : {2.0, 2.1}) {
    const Scene scene = scene_with("fluid", {{"size", Double3{4, 2, height}},
                                             {"smooth_start", false},
                                             {"resolution", Index{40}},
                                             {"body.length", 1.0},
                                             {"reynolds", 50.0}});
    dynascope::Run run(executor(), with_mesh(scene, sheet));
    run.advance(300);
    EXPECT_GT(run.metric("drag_coefficient"), 0.2) << height;
    EXPECT_NEAR(run.metric("lift_coefficient"), 0, 1e-4) << height;
  }
}

TEST_P(Insides, ProbesLeaveOutSolidsAndWhatAMaskCutsAway) {
  const auto read = [&](Scene scene, const std::string& source, Double3 in_solid) {
    scene.view.probes.clear();
    for (const char* type : {"box", "point", "histogram"}) {
      scene.view.probes.push_back(make_probe(*scene.type, type, type));
      scene.view.probes.back().settings.set("source", source);
    }
    scene.view.probes[1].settings.set("at", in_solid);
    dynascope::Run run(executor(), scene);
    ProbeSampler sampler(executor(), 10);
    sampler.set(run, scene.view.probes);
    sampler.refresh(run);
    EXPECT_THAT(sampler.records()[1].problem, testing::HasSubstr("in a solid"));
    EXPECT_EQ(std::ranges::count(sampler.records()[2].curve, 0.0, &std::pair<double, double>::second),
              std::ssize(sampler.records()[2].curve) - 1);
    return sampler.records()[0].values;
  };
  // The mean, the least and the greatest. At first the wind is the same in all of the fluid.
  const auto is_all = [](double value) {
    const auto near = testing::DoubleNear(value, 1e-5 * value);
    return testing::ElementsAre(near, near, near, testing::_);
  };
  EXPECT_THAT(read(scene_with("fluid", {{"resolution", Index{32}}, {"body.shape", "cube"}, {"body.length", 0.8}}),
                   "velocity", {0.9, 0.75, 0.75}),
              is_all(10));
  Mesh ball;
  ball.add_sphere({}, 1);
  EXPECT_THAT(read(with_mesh(reaction_on({24, 24, 1}, "du/dt = 0; u(0) = 3"), ball), "u", {1, 1, 0}), is_all(3));
}

TEST_P(Insides, GrainsStartAndStayInAClosedVessel) {
  Mesh with_shaft;
  with_shaft.add_cylinder({}, {0.1, 0, 0}, 0.04);
  with_shaft.add_cylinder({}, {0.1, 0, 0}, 0.012);
  Mesh thick_walled;
  for (const double radius : {0.05, 0.045}) thick_walled.add_sphere({}, radius);
  Mesh mostly_wall;
  for (const double radius : {0.05, 0.03}) mostly_wall.add_sphere({}, radius);
  for (const auto& [mesh, from, to] :
       {std::tuple(with_shaft, 0.012, 0.04), {thick_walled, 0.0, 0.045}, {mostly_wall, 0.0, 0.03}}) {
    for (const char* feed : {"fill", "pour"}) {
      dynascope::Run run(
          executor(),
          with_mesh(preset_with("granular/pour", {{"count", Index{200}}, {"feed", feed}, {"inlet.time", 0.0}}), mesh));
      run.advance_to({.time = 0.3});
      EXPECT_GT(run.metric("inserted"), 15) << feed;
      EXPECT_EQ(run.metric("present"), run.metric("inserted")) << feed;
      for (const Double3& p : run.simulation().features("grains").points)
        ASSERT_THAT(std::hypot(p.y, p.z), testing::AllOf(testing::Gt(from), testing::Lt(to))) << feed;
    }
  }
}

TEST_P(Insides, GrainsDoNotFillTheThickWallOfAnOpenCup) {
  for (const double base : {0.012, 0.038}) {
    Mesh cup = revolved({{0, 0}, {0, 0.05}, {0.1, 0.05}, {0.1, 0.038}, {base, 0.038}, {base, 0}});
    for (Double3& p : cup.vertices) std::swap(p.x, p.z);
    dynascope::Run run(executor(),
                       with_mesh(preset_with("granular/pour", {{"count", Index{100}}, {"inlet.time", 0.0}}), cup));
    run.advance_to({.time = 0.4});
    EXPECT_GT(run.metric("present"), 15);
    for (const Double3& p : run.simulation().features("grains").points)
      ASSERT_TRUE(p.z > 0.1 || (std::hypot(p.x, p.y) < 0.038 && p.z > base)) << base;
  }
}

TEST_P(Insides, NoGrainPassesThroughAWallAtAnyScaleOrSpeed) {
  const std::vector<Changes> hardships = {{},
                                          {{"contact", "linear"}},
                                          {{"grain.shape", "tetrahedron"}, {"count", Index{40}}},
                                          {{"grain.spread", 3.0}},
                                          {{"grain.density", 19000.0}, {"gravity", 100.0}},
                                          {{"inlet.speed", 40.0}},
                                          {{"rpm", 100.0}}};
  for (const double scale : {0.03, 1.0, 1000.0}) {
    for (const Changes& hardship : hardships) {
      Changes changes = {{"container", "cylinder"}, {"width", 0.1 * scale}, {"height", 0.5 * scale},
                         {"count", Index{120}},     {"fill", 0.15},         {"inlet.time", 0.0}};
      changes.insert(changes.end(), hardship.begin(), hardship.end());
      dynascope::Run run(executor(), preset_with("granular/pour", changes));
      run.advance(12'000, {.time = 0.6 * std::sqrt(scale)});
      SCOPED_TRACE(fmt::format("scale {}, {}", scale, hardship.empty() ? "" : hardship[0].first));
      EXPECT_TRUE(run.check_health());
      EXPECT_GT(run.metric("inserted"), 0);
      EXPECT_EQ(run.metric("lost"), 0);
    }
  }
}

}  // namespace
}  // namespace dynascope
