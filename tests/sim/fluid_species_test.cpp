// Heat, dye and other species.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Transport = OnEachBackend;
ON_EACH_BACKEND(Transport);

// Two feeds join in a channel 1 cm wide.
Scene mixer(const std::string& more_objects = "", const std::string& more_parameters = "") {
  return flow_scene("dimensions = 2\nsize = [0.04, 0.01, 1]\nviscosity = 1e-5\nresolution = 80\n" + more_parameters,
                    "salt = {role = 'species', diffusivity = 1e-5}\n"
                    "trace = {role = 'species', diffusivity = 2e-6, initial = 5e-12}\n"
                    "feed = {role = 'inlet', face = '-x', flow_rate = 3e-4, concentrations = {salt = 4000}}\n"
                    "side = {role = 'inlet', shape = 'plane', size = [0.005, 1, 0], roll = 90, at = [0.01, 0, 0], "
                    "flow_rate = 1e-4, concentrations = 'trace = 8e-12, salt = 2000'}\n"
                    "drain = {role = 'outlet', face = '+x'}\n" +
                        more_objects);
}

TEST_P(Transport, WhatEntersLeavesForEachSpeciesWhateverItsUnit) {
  dynascope::Run run(executor(), mixer("rod = {role = 'wall', shape = 'cylinder', size = [0.005, 0.005, 1], at = "
                                       "[0.025, 0.005, 0], heat_flux = 1e5}",
                                       "scalar = 'heat'\nheat.gravity = 0\nprandtl = 1"));
  run.advance(100'000, run.scene().end);
  ASSERT_TRUE(run.clock().is_finished);
  EXPECT_NEAR(run.metric("drain_salt"), 3500, 2);
  EXPECT_NEAR(run.metric("drain_trace"), 2e-12, 2e-15);
  EXPECT_NEAR(run.metric("side_salt_rate"), 0.2, 1e-5);
  // Its area is known only as well as ten cells across allow.
  EXPECT_NEAR(run.metric("rod_heat") / (1e5 * std::numbers::pi * 0.005), 1, 0.03);
  EXPECT_NEAR(run.metric("drain_heat"), run.metric("rod_heat"), 1.5);
  EXPECT_NEAR(run.metric("drain_temperature"), 293.15 + run.metric("rod_heat") / (998 * 4182 * 4e-4), 1e-3);
  EXPECT_GE(std::ranges::min(fetch_field(run, "trace")), 0);
  EXPECT_LE(run.metric("salt_max"), 4000.01);
}

TEST_P(Transport, WhatEntersByAnOutletIsWhatItGives) {
  dynascope::Run run(
      executor(),
      flow_scene("dimensions = 2\nsize = [0.02, 0.01, 1]\nviscosity = 1e-5\nresolution = 40\nscalar = 'heat'",
                 "salt = {role = 'species', diffusivity = 1e-6, initial = 1, ambient = 5}\n"
                 "pump = {role = 'inlet', face = '-x', speed = -0.02}\n"
                 "vent = {role = 'outlet', face = '+x', temperature = 300}"));
  EXPECT_THAT(run.scene().view.plotted,
              testing::ElementsAre("pressure_drop", "salt_mean", "vent_temperature", "vent_salt"));
  run.advance_to({.time = 20});
  EXPECT_NEAR(run.metric("pump_salt"), 5, 1e-3);
  EXPECT_NEAR(run.metric("pump_temperature"), 300, 1e-3);
  EXPECT_LE(run.metric("salt_deviation"), (run.metric("salt_max") - run.metric("salt_min")) / 2 + 1e-6);
}

TEST_P(Transport, AStirredTankKeepsItsDyeWithinItsBounds) {
  dynascope::Run run(executor(),
                     flow_scene("dimensions = 2\nresolution = 60\nviscosity = 1e-5",
                                "ink = {role = 'species'}\nwater = {role = 'species', initial = 3}\n"
                                "tank = {role = 'vessel', shape = 'cylinder', size = [0.1, 0.1, 0.1]}\n"
                                "paddle = {role = 'wall', shape = 'box', size = [0.07, 0.005, 1], rpm = 30}"));
  run.paint({.target = "scalar", .value = 1, .radius = 0.012, .points = {{0.02, 0.02, 0}}});
  const double painted = run.metric("ink_mean");
  const double deviation = run.metric("ink_deviation");
  ASSERT_NEAR(painted, 0.06, 0.01);
  run.advance(1500);
  double sum = 0;
  for (int sample = 0; sample < 50; ++sample) {
    run.advance(101);
    // The cells that the paddle passes over change the mean a little, until the next balance.
    EXPECT_NEAR(run.metric("ink_mean"), painted, 0.01 * painted);
    sum += run.metric("ink_mean") / 50;
  }
  EXPECT_NEAR(sum, painted, 0.001 * painted);
  EXPECT_LT(run.metric("ink_deviation"), deviation / 3);
  EXPECT_GE(run.metric("ink_min"), 0);
  EXPECT_EQ(run.metric("water_min"), 3);
  EXPECT_EQ(run.metric("water_max"), 3);
}

TEST_P(Transport, ConductionThroughACurvedWallIsOfSecondOrder) {
  const auto error_at = [&](int resolution) {
    dynascope::Run run(
        executor(),
        flow_scene(fmt::format("dimensions = 2\nviscosity = 1\nresolution = {}", resolution),
                   "gas = {role = 'species', diffusivity = 1}\n"
                   "shell = {role = 'vessel', shape = 'cylinder', size = [1, 1, 1], concentrations = 'gas = 0'}\n"
                   "rod = {role = 'wall', shape = 'cylinder', size = [0.4, 0.4, 1], at = [0.15, 0.05, 0], "
                   "concentrations = 'gas = 1'}"));
    run.advance_to({.time = 0.25});
    // Between eccentric circles.
    return run.metric("rod_gas_rate") * std::acosh((0.25 + 0.04 - 0.025) / 0.2) / (2 * std::numbers::pi) - 1;
  };
  EXPECT_NEAR(error_at(32), 0, 0.004);
  EXPECT_NEAR(error_at(62), 0, 0.001);
}

TEST_P(Transport, AThinSheetKeepsTheTwoSidesApart) {
  dynascope::Run run(
      executor(),
      flow_scene(
          "dimensions = 2\nsize = [1, 1, 1]\nresolution = 40\nspeed = 1\nviscosity = 0.01\nscalar = 'dye'\ndye.source "
          "= 'brush'\n"
          "boundary = {x = 'wall', y = 'lid'}",
          "sheet = {role = 'wall', shape = 'plane', size = [1.2, 1, 0], roll = 90, yaw = 20, at = [0.5, 0.5, 0]}"));
  run.paint({.target = "scalar", .value = 1, .radius = 0.1, .points = {{0.5, 0.8, 0}}});
  run.advance(3000);
  const std::vector<float> dye = fetch_field(run, "dye");
  std::array<float, 2> most{};
  for (int i = 0; i < 40 * 40; ++i) {
    const Int3 p = cell_at({40, 40, 1}, i);
    const double height = (p.y - 19.5) - (p.x - 19.5) * std::tan(std::numbers::pi / 9);
    if (std::abs(height) < 1.5) most[height > 0 ? 1 : 0] = std::max(most[height > 0 ? 1 : 0], dye[i]);
  }
  EXPECT_GT(most[1], 0.01);
  EXPECT_EQ(most[0], 0);
}

TEST_P(Transport, ARefinedGridGivesTheHeatOfAUniformOneAndResumes) {
  const auto scene = [](const char* grid) {
    return flow_scene(
        fmt::format(
            "dimensions = 2\nsize = [12, 6, 1]\nspeed = 1\nviscosity = 0.05\nscalar = 'heat'\nheat.gravity = 0\n{}",
            grid),
        "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 1], at = [3, 3, 0], temperature = 300}");
  };
  dynascope::Run uniform(executor(), scene("resolution = 192\nlevels = 1"));
  dynascope::Run refined(executor(), scene("resolution = 48\nlevels = 3"));
  refined.advance(301);
  dynascope::Run resumed(executor(), refined.scene(), refined.snapshot());
  for (dynascope::Run* each : {&refined, &resumed}) each->advance(200);
  EXPECT_EQ(resumed.state_hash(), refined.state_hash());
  for (dynascope::Run* each : {&uniform, &refined}) each->advance_to({.time = 20});
  EXPECT_NEAR(refined.metric("rod_heat") / uniform.metric("rod_heat"), 1, 0.01);
  EXPECT_NEAR(refined.metric("mean_temperature"), uniform.metric("mean_temperature"), 0.02);
}

TEST_P(Transport, WallsFollowEditsAndAHotOneShortensTheStep) {
  dynascope::Run run(
      executor(), flow_scene("dimensions = 2\nresolution = 40\nscalar = 'heat'\nviscosity = 1e-5",
                             "box = {role = 'vessel', shape = 'box', size = [0.1, 0.1, 0.1]}\n"
                             "rod = {role = 'wall', shape = 'cylinder', size = [0.03, 0.03, 1], temperature = 294}"));
  run.advance(200);
  EXPECT_EQ(run.metric("box_heat"), 0);
  const double step = run.clock().time_step;
  run.edit("rod.temperature", 383.15);
  EXPECT_NEAR(run.clock().time_step, step / 3, step / 100);
  run.edit("rod.thermal", "insulated");
  run.edit("box.thermal", "insulated");
  run.advance(1);
  const double mean = run.metric("mean_temperature");
  run.advance(1024 - 200);
  EXPECT_NEAR(run.metric("mean_temperature"), mean, 1e-4);
}

TEST_P(Transport, WhatTheCellsCannotGiveIsUndefined) {
  dynascope::Run run(
      executor(),
      mixer("slow = {role = 'species'}\nrod = {role = 'wall', shape = 'cylinder', size = [0.005, 0.005, 1], "
            "at = [0.025, 0.005, 0], concentrations = 'slow = 1, salt = 0'}"));
  run.advance(500);
  EXPECT_TRUE(std::isnan(run.metric("rod_slow_rate")));
  EXPECT_TRUE(std::isnan(run.metric("drain_slow")));
  EXPECT_LE(run.metric("rod_salt_rate"), 0);
  EXPECT_THAT(run.simulation().warnings(), Contains(HasSubstr("layers of heat or species")));
}

TEST_P(Transport, TheChosenGridGivesTheHeatOfABodyInStillAir) {
  dynascope::Run run(
      executor(),
      flow_scene("dimensions = 2\nscalar = 'heat'\nsize = [0.1, 0.15, 1]\nboundary = {x = 'wall', y = 'wall'}",
                 "rod = {role = 'wall', shape = 'cylinder', size = [0.02, 0.02, 2], at = [0.05, 0.04, 0], temperature "
                 "= 333}"));
  run.advance_to({.time = 2});
  // Churchill and Chu give a Nusselt number of 5.9 in open air, and this box is starting to warm.
  EXPECT_NEAR(run.metric("rod_heat") / (std::numbers::pi * 0.0256 * 39.85), 5.9, 0.7);
}

TEST_P(Transport, BadConditionsAreRefusedByName) {
  const auto complaint = [&](const std::string& objects) {
    return refusal([&] { dynascope::Run(executor(), mixer(objects)); });
  };
  const std::string rod =
      "rod = {role = 'wall', shape = 'cylinder', size = [0.005, 0.005, 1], at = [0.025, 0.005, 0], ";
  EXPECT_THAT(complaint(rod + "concentrations = 'slat = 1'}"), HasSubstr("Did you mean 'salt'"));
  EXPECT_THAT(complaint(rod + "concentrations = 'salt 1'}"), HasSubstr("not a name and a number"));
  EXPECT_THAT(complaint(rod + "concentrations = 'salt = 1', fluxes = 'salt = 1'}"),
              HasSubstr("both a concentration and a flux"));
  EXPECT_THAT(complaint("velocity = {role = 'species'}"), HasSubstr("already a result"));
}

}  // namespace
}  // namespace dynascope
