// Walls and vessels.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using FluidObjects = OnEachBackend;
ON_EACH_BACKEND(FluidObjects);

// Cylinders of radii 0.05 and 0.1 m in oil, at negative coordinates. The gap is 12 cells, and diffusion across it takes
// 0.025 s.
Scene viscometer(const std::string& of_bob, const std::string& of_cup = "", const std::string& more = "") {
  return flow_scene(
      "dimensions = 2\nresolution = 50\nviscosity = 0.01\ndensity = 1000\nsmagorinsky = 0\ncollision = 'trt'\n" + more,
      fmt::format("cup = {{role = 'vessel', shape = 'cylinder', size = [0.2, 0.2, 1], at = [-3, -2, -1]{}}}\n"
                  "bob = {{role = 'wall', shape = 'cylinder', size = [0.1, 0.1, 1], at = [-3, -2, -1]{}}}",
                  of_cup, of_bob));
}

double mean_metric(Run& run, const std::string& metric, int steps = 100) {
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    run.advance(1);
    sum += run.metric(metric);
  }
  return sum / steps;
}

Double3 place_of_part(Run& run, int part) { return run.simulation().features("loads").points.at(part); }

// The error of interpolated walls is of the order of 1 / 12^2, and a 48-gon's mean radius is 0.14% short.
TEST_P(FluidObjects, CouetteTorqueIsThatOfTheoryOnBothCylinders) {
  constexpr double kSpin = 2 * std::numbers::pi;
  const double exact = 4 * std::numbers::pi * 10 * kSpin * (0.0025 * 0.01 / 0.0075) * (0.2 / 48);
  struct Case {
    const char* of_bob;
    const char* of_cup;
    const char* driven;
  };
  for (const Case& each : {Case{", rpm = 60", "", "bob"}, Case{"", ", rpm = -60", "cup"},
                           Case{", rpm = '60 * min(10 * t, 1)'", "", "bob"}}) {
    SCOPED_TRACE(std::string(each.of_bob) + each.of_cup);
    dynascope::Run run(executor(), viscometer(each.of_bob, each.of_cup));
    run.advance_to({.time = 0.35});
    const double on_bob = mean_metric(run, "bob_torque");
    const double on_cup = mean_metric(run, "cup_torque");
    EXPECT_NEAR(on_bob, -exact, 0.02 * exact);
    EXPECT_NEAR(on_bob + on_cup, 0, 0.01 * exact);
    EXPECT_NEAR(mean_metric(run, std::string(each.driven) + "_power"), exact * kSpin, 0.02 * exact * kSpin);
    EXPECT_EQ(run.metric(each.driven[0] == 'b' ? "cup_power" : "bob_power"), 0);
  }
}

TEST_P(FluidObjects, TheTimeStepFollowsTheFastestWall) {
  const auto wall_speed = [](const dynascope::Run& run, double rpm) {
    return rpm * std::numbers::pi / 30 * 0.05 * run.clock().time_step / (0.2 / 48);
  };
  const auto in_water = [](const std::string& rpm) {
    Scene scene = viscometer(", rpm = " + rpm);
    for (const auto& [key, value] : Changes{{"viscosity", 1e-6}, {"smagorinsky", 0.12}, {"collision", "regularised"}})
      scene.parameters.set(key, value);
    return scene;
  };
  dynascope::Run steady(executor(), in_water("6"));
  EXPECT_NEAR(wall_speed(steady, 6), 0.08, 1e-6);
  EXPECT_NEAR(steady.metric("reynolds"), 0.2 * std::numbers::pi * 0.05 * 0.1 / 1e-6, 1);
  steady.advance(50);
  steady.edit("bob.rpm", -600.0);
  EXPECT_NEAR(wall_speed(steady, 600), 0.08, 1e-6);
  // The jump is further off than the first look ahead reaches.
  dynascope::Run late(executor(), in_water("'[[0, 6], [15, 6], [15.001, 600]]'"));
  EXPECT_GT(wall_speed(late, 6), 0.06);
  late.advance_to({.time = 15.02});
  EXPECT_THAT(wall_speed(late, 600), testing::AllOf(testing::Gt(0.06), testing::Lt(0.081)));
  for (dynascope::Run* run : {&steady, &late}) {
    run->advance(200);
    EXPECT_TRUE(run->check_health()) << run->fault().value_or("");
  }
}

// Mirror images in a symmetric tunnel have the same drag and opposite lift, whichever kind of object each is.
TEST_P(FluidObjects, TwoBodiesInATunnelEachHaveTheirOwnMotionAndForce) {
  const auto forces = [&](double upper_rpm, double lower_rpm) {
    dynascope::Run run(
        executor(),
        flow_scene(
            "dimensions = 2\nsize = [2, 2, 1]\nresolution = 80\nspeed = 1\nviscosity = 0.02",
            fmt::format("body = {{shape = 'cylinder', length = 0.25, at = [0.7, 1.5, 0], rpm = {}}}\n"
                        "lower = {{role = 'wall', shape = 'cylinder', size = [0.25, 0.25, 1], at = [0.7, 0.5, 0], "
                        "rpm = {}}}",
                        upper_rpm, lower_rpm)));
    run.advance(800);
    const std::array found{
        Double3{run.metric("body_force_x"), run.metric("body_force_y"), run.metric("body_torque")},
        Double3{run.metric("lower_force_x"), run.metric("lower_force_y"), run.metric("lower_torque")}};
    EXPECT_NEAR(found[0].x + found[1].x, run.metric("drag"), 1e-12);
    return found;
  };
  const auto [upper, lower] = forces(60, -60);
  EXPECT_NEAR(lower.x, upper.x, 0.02 * upper.x);
  EXPECT_NEAR(lower.y, -upper.y, 0.02 * upper.x);
  // The Magnus force, and friction.
  EXPECT_GT(lower.y, 0.3 * lower.x);
  EXPECT_GT(lower.z, 0);
  EXPECT_LT(upper.z, 0);
  const auto [spinning, still] = forces(60, 0);
  EXPECT_LT(spinning.y, -0.3 * spinning.x);
  EXPECT_LT(std::abs(still.y), 0.3 * lower.y);
  EXPECT_LT(std::abs(still.z), 0.1 * lower.z);
}

// In steady stirring the power that goes in is the vessel's torque times the rate of turning.
TEST_P(FluidObjects, ACarriedBodyOrbitsItsParent) {
  dynascope::Run run(executor(),
                     flow_scene("dimensions = 2\nresolution = 66\nviscosity = 0.01\nsmagorinsky = 0",
                                "cup = {role = 'vessel', shape = 'cylinder', size = [0.2, 0.2, 1]}\n"
                                "hub = {role = 'wall', shape = 'cylinder', size = [0.03, 0.03, 1], rpm = 60}\n"
                                "pin = {role = 'wall', shape = 'cylinder', size = [0.03, 0.03, 1], at = [0.055, 0, 0], "
                                "parent = 'hub'}"));
  run.advance_to({.time = 0.25});
  EXPECT_LT(length(place_of_part(run, 2) - Double3{0, 0.055, 0}), 0.1 * 0.2 / 64);
  double power = 0;
  double torque = 0;
  for (int i = 0; i < 500; ++i) {
    run.advance(1);
    power += run.metric("pin_power") + run.metric("hub_power");
    torque += run.metric("cup_torque");
  }
  EXPECT_GT(torque, 0);
  EXPECT_NEAR(power, 2 * std::numbers::pi * torque, 0.03 * power);
}

TEST_P(FluidObjects, AFixedWallGlidesAfterAnEditAndTheRunResumes) {
  dynascope::Run run(executor(), flow_scene("dimensions = 2\nresolution = 80\nlevels = 1\nspeed = 1\nreynolds = 50",
                                            "a = {role = 'wall', shape = 'box', size = [1, 1, 1], at = [-5, -1, 0]}\n"
                                            "b = {role = 'wall', shape = 'box', size = [1, 1, 1], at = [-5, 1, 0]}"));
  const Box domain = run.simulation().bounds();
  EXPECT_LT(domain.low.x, -8);
  EXPECT_GT(domain.high.y, 5);
  run.advance(100);
  run.edit("b.at", Double3{-4, 2, 0});
  run.edit("b.yaw", 30.0);
  run.advance(30);
  EXPECT_LT(length(place_of_part(run, 1) - Double3{-5, 1, 0}), 0.5);
  dynascope::Run resumed(executor(), run.scene(), run.snapshot());
  for (dynascope::Run* each : {&run, &resumed}) each->advance(300);
  EXPECT_EQ(resumed.state_hash(), run.state_hash());
  EXPECT_EQ(resumed.simulation().bounds(), domain);
  EXPECT_LT(length(place_of_part(run, 1) - Double3{-4, 2, 0}), 1e-9);
  EXPECT_LT(length(place_of_part(run, 0) - Double3{-5, -1, 0}), 1e-9);
  EXPECT_LT(run.metric("max_speed"), 2.5);
}

// With an odd number of cells, the baffles pass through cells' centres.
TEST_P(FluidObjects, ATankBearsTheTorqueOfAShaftThroughItsLid) {
  for (const Index resolution : {32, 33}) {
    dynascope::Run run(executor(), preset_with("fluid/stirred-tank",
                                               {{"resolution", resolution}, {"reynolds", 10.0}, {"tank.yaw", 0.0}}));
    run.advance(700);
    const double torque = mean_metric(run, "impeller_torque");
    EXPECT_LT(torque, 0);
    EXPECT_NEAR(mean_metric(run, "tank_torque"), -torque, -0.05 * torque) << resolution;
  }
}

// Blades lose about 1e-6 of the mass in a step, which is put back within a few hundred.
TEST_P(FluidObjects, ThePressureInAStirredTankDoesNotDrift) {
  dynascope::Run run(executor(), preset_with("fluid/stirred-tank", {{"resolution", Index{26}}}));
  run.advance(2000);
  EXPECT_LT(std::abs(run.metric("excess_mass")), 5e-4);
}

TEST_P(FluidObjects, EachOfManySpheresKeepsItsVolumeAndHasItsOwnDrag) {
  constexpr int kCount = 256;
  std::string objects;
  for (int k = 0; k < kCount; ++k) {
    objects += fmt::format("s{} = {{role = 'wall', shape = 'sphere', size = [0.5, 0.5, 0.5], at = [0.5, {}, {}]}}\n", k,
                           k % 16 + 0.5, (k - k % 16) / 16.0 + 0.5);
  }
  dynascope::Run run(executor(),
                     flow_scene("size = [2, 16, 16]\nresolution = 96\nreynolds = 5\nboundary.y = 'periodic'\n"
                                "boundary.z = 'periodic'\nsmooth_start = false",
                                objects));
  const std::shared_ptr<const Mesh> mesh = run.simulation().mesh("body");
  double volume = 0;
  for (const auto& [a, b, c] : mesh->triangles)
    volume += dot(mesh->vertices[a], cross(mesh->vertices[b], mesh->vertices[c])) / 6;
  EXPECT_NEAR(std::abs(volume), kCount * std::numbers::pi / 48, 1e-6);
  run.advance(10);
  const double share = run.metric("drag") / kCount;
  EXPECT_GT(share, 0);
  for (const char* name : {"s0_force_x", "s17_force_x", "s255_force_x"})
    EXPECT_NEAR(run.metric(name), share, 1e-3 * share);
}

TEST(FluidObjectKeys, PairsOfKeysStayInStep) {
  Scene scene = load_preset("fluid/sphere");
  Settings& settings = scene.parameters;
  settings.set("body.position", Double3{0.25, 0.5, 0.5});
  settings.set("size", Double3{8, 4, 2});
  EXPECT_EQ(settings.vector("body.at"), (Double3{2, 2, 1}));
  settings.set("body.at", Double3{4, 1, 1});
  EXPECT_EQ(settings.vector("body.position"), (Double3{0.5, 0.25, 0.5}));
  settings.set("body.spin", 2.0);
  EXPECT_EQ(settings.number("body.rpm"), 120);
  settings.set("body.rpm", 30.0);
  EXPECT_EQ(settings.number("body.spin"), 0.5);
  EXPECT_TRUE(parse_scene(format_scene(scene, {}), "saved.toml").parameters == settings);
}

TEST_P(FluidObjects, BadObjectsAreRefusedByName) {
  const auto refused = [&](const std::string& parameters, const std::string& objects) {
    return refusal(
        [&] { const dynascope::Run run(executor(), flow_scene("resolution = 24\n" + parameters, objects)); });
  };
  const auto says = [](const char* name, const char* why) {
    return testing::AllOf(testing::HasSubstr(fmt::format("object '{}'", name)), testing::HasSubstr(why));
  };
  const std::string tank = "tank = {role = 'vessel', shape = 'box'}\n";
  EXPECT_THAT(refused("size = [1, 1, 1]", "far = {role = 'wall', shape = 'box', at = [-1, 0.5, 0.5]}"),
              says("far", "outside the domain"));
  EXPECT_THAT(refused("", tank + "far = {role = 'wall', shape = 'box', at = [0, 0, 1]}"),
              says("far", "outside the domain"));
  EXPECT_THAT(refused("", "pot = {role = 'vessel', shape = 'cup'}"), says("pot", "encloses no cell"));
  EXPECT_THAT(refused("", tank + "plug = {role = 'wall', shape = 'box', scale = 1.02}"), says("tank", "no fluid"));
  EXPECT_THAT(refused("", tank + "plug = {role = 'wall', shape = 'box', scale = 2}"), says("plug", "surrounds"));
  EXPECT_THAT(refused("", tank + "huge = {role = 'wall', shape = 'box', scale = 1000}"),
              says("huge", "Check its unit"));
  EXPECT_THAT(refused("", "bare.role = 'wall'"), says("bare", "no geometry"));
  EXPECT_THAT(refused("", "arm = {role = 'wall', shape = 'box', parent = 'body'}"), says("arm", "has no geometry"));
  EXPECT_THAT(refused("", "arm = {role = 'wall', shape = 'box', parent = 'arm'}"), says("arm", "loop"));

  dynascope::Run run(executor(), viscometer(", rpm = 60"));
  run.advance(3);
  const std::string before = run.state_hash();
  EXPECT_THAT(refusal([&] { run.edit("bob.at", Double3{}); }), says("bob", "outside the domain"));
  EXPECT_EQ(run.state_hash(), before);
}

}  // namespace
}  // namespace dynascope
