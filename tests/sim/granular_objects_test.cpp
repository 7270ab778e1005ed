// Walls, sources, sinks and meters.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using GranularObjects = OnEachBackend;
ON_EACH_BACKEND(GranularObjects);

Scene machine(const std::string& parameters, const std::string& objects) {
  return parse_scene("simulation = 'granular'\n[parameters]\ngrain.diameter = 0.01\nleast_young = 1e6\n" + parameters +
                         "\n[objects]\n" + objects,
                     "machine.toml");
}

double mean_of(Run& run, const std::string& metric, int samples, Index steps = 20) {
  double sum = 0;
  for (int i = 0; i < samples; ++i) {
    run.advance(steps);
    sum += run.metric(metric);
  }
  return sum / samples;
}

// Nine or more fixed walls share a frame.
TEST_P(GranularObjects, EachWallBearsTheGrainsInIt) {
  for (const int cups : {2, 10}) {
    std::string objects;
    for (int k = 0; k < cups; ++k) {
      objects += fmt::format(
          "cup{0} = {{role = 'wall', shape = 'cup', size = [0.06, 0.06, 0.08], at = [{1}, 0, 0], axis = 'y'}}\n"
          "in{0} = {{role = 'meter', size = [0.07, 0.07, 0.1], at = [{1}, 0, 0]}}\n",
          k, 0.1 * k);
    }
    objects += "feed = {role = 'source', size = [0.03, 0.03, 0.03], at = [0.1, 0, 0]}";
    dynascope::Run run(executor(), machine("count = 40\ndrag = 20", objects));
    run.advance_to({.time = 1.5});
    const double weight = 9.81 * run.metric("mass");
    EXPECT_EQ(run.metric("present"), 40);
    EXPECT_NEAR(run.metric("in1_mass"), run.metric("mass"), 1e-9);
    EXPECT_NEAR(run.metric("feed_mass"), run.metric("mass"), 1e-5);
    EXPECT_NEAR(run.metric("cup1_force_z"), -weight, 0.01 * weight);
    EXPECT_EQ(run.metric("cup0_force_z"), 0);
    // About its own axis, along y, from where the grains' centre of mass lies.
    const Features grains = run.simulation().features("grains");
    double moment = 0;
    for (std::size_t i = 0; i < grains.points.size(); ++i)
      moment += 9.81 * 2500 * std::numbers::pi / 6 * std::pow(column(grains.point_columns, "diameter")[i], 3) *
                (grains.points[i].x - 0.1);
    EXPECT_NEAR(run.metric("cup1_torque"), moment, 0.0003 * weight);
  }
}

TEST_P(GranularObjects, ALiftsPowerIsItsLoadTimesItsSpeed) {
  dynascope::Run run(executor(), machine("count = 30", R"(
    lift = {role = 'wall', shape = 'cup', size = [0.06, 0.06, 0.08], velocity = [[1, 0, 0, 0], [1.2, 0, 0, 0.1]]}
    roof = {role = 'wall', shape = 'plane', at = [0, 0, 0.2]}
    feed = {role = 'source', size = [0.03, 0.03, 0.03]})"));
  run.advance_to({.time = 1.4});
  const double power = 0.1 * 9.81 * run.metric("mass");
  EXPECT_NEAR(mean_of(run, "lift_power", 100), power, 0.01 * power);
}

// With rolling blocked, a grain stays on a slope of 20 degrees only if the friction is over 0.36.
TEST_P(GranularObjects, EachWallHasItsOwnMaterial) {
  dynascope::Run run(executor(), machine("count = 2\nfeed = 'pour'\ngrain.shape = 'brick'\ngrain.spread = 1", R"(
    rough = {role = 'wall', shape = 'plane', size = [0.4, 0.1, 0], pitch = 20, friction = 1, rolling = 1, restitution = 0.1}
    slick = {role = 'wall', shape = 'plane', size = [0.4, 0.1, 0], pitch = 20, friction = 0.1, rolling = 1, at = [0, 0.2, 0]}
    one = {role = 'source', size = [0.02, 0.02, 0.02], at = [-0.1, 0, 0.055], velocity = [0, 0, 0]}
    two = {role = 'source', size = [0.02, 0.02, 0.02], at = [-0.1, 0.2, 0.055], velocity = [0, 0, 0]})"));
  run.advance_to({.time = 1.2});
  EXPECT_EQ(run.metric("inserted"), 2);
  ASSERT_EQ(run.metric("present"), 1);
  EXPECT_NEAR(run.metric("rough_force_z"), -9.81 * run.metric("mass"), 0.1 * run.metric("mass"));
}

TEST_P(GranularObjects, WhatASourceGivesPassesAMeterAndReachesASink) {
  dynascope::Run run(executor(), machine("count = 10000", R"(
    feed = {role = 'source', shape = 'cylinder', size = [0.1, 0.1, 0.03], mass_flow = '1.8 t/h', velocity = [0, 0, -1]}
    guide = {role = 'wall', shape = 'tube', size = [0.12, 0.12, 0.4], at = [0, 0, -0.15]}
    gauge = {role = 'meter', size = [0.2, 0.2, 0.2], at = [0, 0, -0.15], pitch = 90}
    drain = {role = 'sink', shape = 'cylinder', size = [0.2, 0.2, 0.05], at = [0, 0, -0.35]})"));
  run.advance_to({.time = 0.5});
  // Not in step with the insertions, which come every 100.
  EXPECT_NEAR(mean_of(run, "gauge_flow_x", 600, 37), 0.5, 0.01);
  run.advance(100 - run.clock().step % 100);
  // To within the two grains that may be owed.
  EXPECT_NEAR(run.metric("feed_mass"), 0.5 * run.clock().time(), 0.005);
  EXPECT_NEAR(run.metric("feed_mass"), run.metric("mass") + run.metric("drain_mass"), 1e-4 * run.metric("feed_mass"));
  EXPECT_NEAR(run.metric("drain_flow_rate"), 0.5, 0.05);
  EXPECT_THAT(run.simulation().warnings(), testing::IsEmpty());
  run.edit("feed.mass_flow", 500.0);
  run.advance(3000);
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(testing::HasSubstr("'feed' has no room")));
}

TEST_P(GranularObjects, ADraggedWallTakesItsGrainsAlongAndReplays) {
  dynascope::Run run(executor(), machine("count = 30\nfeed = 'pour'", R"(
    jar = {role = 'wall', shape = 'cylinder', size = [0.06, 0.06, 0.08]}
    table = {role = 'wall', shape = 'plane', size = [0.4, 0.4, 0], at = [0, 0, -0.05]}
    inside = {role = 'meter', parent = 'jar', size = [0.06, 0.06, 0.08]}
    feed = {role = 'source', size = [0.03, 0.03, 0.03]})"));
  run.advance_to({.time = 0.6});
  const std::string before = run.state_hash();
  EXPECT_THAT(refusal([&] { run.edit("feed.at", Double3{9, 0, 0}); }), testing::HasSubstr("'feed'"));
  EXPECT_EQ(run.state_hash(), before);
  run.edit("jar.at", Double3{0.1, 0, 0});
  run.edit("jar.rpm", "600 * t");
  run.advance_to({.time = 1.2});
  EXPECT_EQ(run.metric("present"), 30);
  EXPECT_NEAR(run.metric("inside_mass"), run.metric("mass"), 1e-9);
  dynascope::Run replay(executor(), run.scene());
  while (replay.clock().step < run.clock().step)
    replay.advance(std::min<Index>(37, run.clock().step - replay.clock().step));
  EXPECT_EQ(replay.state_hash(), run.state_hash());
}

TEST_P(GranularObjects, TheContainersPartsAreWallsLikeAnyOther) {
  dynascope::Run run(executor(), machine("container = 'cylinder'\nwidth = 0.08\ncount = 40\nwall.friction = 0", ""));
  run.edit("floor.rpm", 60.0);
  run.advance_to({.time = 1});
  // The floor has the wall's material, which cannot drag the grains round.
  EXPECT_NEAR(run.metric("floor_torque"), 0, 1e-9);
  run.edit("floor.friction", 0.5);
  EXPECT_LT(mean_of(run, "floor_torque", 10), -1e-4);
  EXPECT_NEAR(run.metric("floor_power"), -2 * std::numbers::pi * run.metric("floor_torque_z"), 1e-9);
  EXPECT_EQ(run.metric("wall_power"), 0);
}

TEST_P(GranularObjects, AScenesOwnHopperGateAndInletMayHaveThoseNames) {
  const std::string objects = R"(
    wall = {role = 'wall', shape = 'hopper', size = [0.12, 0.12, 0.2], outlet = 0.06, wall_angle = 30}
    gate = {role = 'wall', shape = 'disc', size = [0.07, 0.07, 0], at = [0, 0, -0.1]}
    inlet = {role = 'source', size = [0.06, 0.06, 0.04]})";
  dynascope::Run run(executor(), machine("count = 50\nfeed = 'pour'\ndrag = 10", objects));
  EXPECT_EQ(run.settings().word("container"), "none");
  run.advance_to({.time = 1.2});
  EXPECT_EQ(run.metric("present"), 50);
  const double weight = 9.81 * run.metric("mass");
  EXPECT_NEAR(run.metric("wall_force_z") + run.metric("gate_force_z"), -weight, 0.01 * weight);
  run.edit("gate.parent", "wall");
  run.edit("gate.delay", 1.5);
  run.edit("gate.open", true);
  run.advance_to({.time = 1.49});
  EXPECT_EQ(run.metric("present"), 50);
  run.advance_to({.time = 2.5});
  EXPECT_EQ(run.metric("removed"), 50);
}

TEST_P(GranularObjects, AnyNumberOfKindsKeepTheirSharesAndSizes) {
  std::string objects;
  for (int k = 1; k <= 6; ++k)
    objects +=
        fmt::format("kind{} = {{role = 'grain', diameter = '{} mm', share = {}, spread = 1}}\n", k, 4 + 0.5 * k, k);
  dynascope::Run run(executor(), machine("count = 6000\nfeed = 'once'", objects));
  const Features grains = run.simulation().features("grains");
  std::array<double, 7> volumes{};
  for (std::size_t i = 0; i < grains.points.size(); ++i) {
    const auto kind = static_cast<int>(column(grains.point_columns, "material")[i]);
    const double diameter = column(grains.point_columns, "diameter")[i];
    ASSERT_NEAR(diameter, 0.004 + 0.0005 * kind, 1e-8);
    volumes[0] += std::pow(diameter, 3);
    volumes.at(kind) += std::pow(diameter, 3);
  }
  // Each has about 1,000 grains, so 12% is over three standard errors.
  for (int k = 1; k <= 6; ++k) EXPECT_NEAR(volumes.at(k) / volumes[0], k / 21.0, 0.12 * k / 21);
  run.advance(300);
  EXPECT_TRUE(run.check_health());
}

TEST_P(GranularObjects, AScrewConveysWhatItIsFed) {
  Scene scene = load_preset("granular/screw-conveyor");
  scene.set_quality("low");
  dynascope::Run run(executor(), scene);
  run.advance_to({.time = 3});
  const double before = run.metric("drain_mass");
  run.advance_to({.time = 5});
  EXPECT_NEAR((run.metric("drain_mass") - before) / 2, 0.6, 0.03);
  EXPECT_EQ(run.metric("lost"), 0);
  // The grains resist it, and the trough does no work.
  EXPECT_NEAR(run.metric("screw_power"), -run.metric("screw_torque") * 4 * std::numbers::pi, 1e-9);
  EXPECT_GT(mean_of(run, "screw_power", 50), 0);
  EXPECT_EQ(run.metric("trough_power"), 0);
}

}  // namespace
}  // namespace dynascope
