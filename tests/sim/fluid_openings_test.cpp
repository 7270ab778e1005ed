// Inlets and outlets.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "sim/scene/scene_file.h"
#include "sim/scene/shapes.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using Openings = OnEachBackend;
ON_EACH_BACKEND(Openings);

// Between plates 0.01 m apart and 0.04 m long, in oil: a mean speed of 0.01 m/s takes 4.8 Pa.
Scene plates(const std::string& of_inlet, const std::string& of_outlet = "", const std::string& more = "") {
  return flow_scene(
      "dimensions = 2\nsize = [0.04, 0.01, 1]\nviscosity = 1e-4\ndensity = 1000\nresolution = 80\n" + more,
      fmt::format("feed = {{role = 'inlet', face = '-x', {}}}\ndrain = {{role = 'outlet', face = '+x'{}}}", of_inlet,
                  of_outlet));
}

const char* const kOil = "viscosity = 1e-4\ndensity = 1000\nresolution = 34";
const char* const kPipeEnds =
    "feed = {role = 'inlet', opening = [0, 0, -0.02], speed = 0.01}\n"
    "drain = {role = 'outlet', opening = [0, 0, 0.02]}\n";

std::string refusal_of(Executor& executor, const Scene& scene) {
  return refusal([&] { Run(executor, scene).end_at(scene.end); });
}

TEST_P(Openings, EachWayToDriveAChannelGivesPoiseuillesLaw) {
  for (const char* given :
       {"speed = 0.01", "flow_rate = 1e-4", "pressure = 13004.8", "speed = '600 * y * (0.01 - y)'"}) {
    dynascope::Run run(executor(), plates(given, ", pressure = '13 kPa'"));
    run.advance(100'000, run.scene().end);
    ASSERT_TRUE(run.clock().is_finished) << given;
    EXPECT_NEAR(run.metric("mean_pressure_drop"), 4.8, 0.04) << given;
    EXPECT_LT(run.metric("mean_pressure_drop_error"), 0.02) << given;
    EXPECT_NEAR(run.metric("drain_flow_rate"), 1e-4, 8e-7) << given;
    EXPECT_NEAR(run.metric("drain_pressure"), 13000, 1e-3) << given;
    EXPECT_NEAR(run.metric("flow_imbalance"), 0, 1e-4) << given;
    const FieldView pressure = run.simulation().field("pressure");
    EXPECT_NEAR(downloaded(executor(), pressure.samples.values + 840, 1)[0], 13002.37, 0.04) << given;
  }
}

TEST_P(Openings, ADuctOfSixThousandCellsIsVoxelisedWhole) {
  dynascope::Run run(executor(), flow_scene("dimensions = 2\nresolution = 6002\nviscosity = 1e-4",
                                            "duct = {role = 'vessel', shape = 'box', size = [6, 0.01, 3]}\n"
                                            "feed = {role = 'inlet', opening = [-3, 0, 0], speed = 0.01}\ndrain = "
                                            "{role = 'outlet', opening = [3, 0, 0]}"));
  const FieldView solid = run.simulation().field("solid");
  EXPECT_EQ(std::ranges::count(downloaded(executor(), solid.samples.values, cell_count(solid.grid.points)), 0.0F),
            60000);
  EXPECT_EQ(run.simulation().obstacle(), "");
}

TEST_P(Openings, BetweenSlipFacesNothingResists) {
  dynascope::Run run(executor(), plates("speed = 0.01", "", "boundary.y = 'slip'"));
  run.advance(100'000, run.scene().end);
  EXPECT_NEAR(run.metric("pressure_drop"), 0, 0.005);
  EXPECT_NEAR(run.metric("max_speed"), 0.01, 1e-4);
}

// Womersley's solution. The pressure leads the flow by 70 degrees.
TEST_P(Openings, AnOscillatingFlowNeedsThePressureOfTheory) {
  constexpr double kPulsation = 40;
  dynascope::Run run(executor(), plates("speed = '0.01 * sin(40 * t)'"));
  const std::complex<double> k = std::sqrt(std::complex(0.0, kPulsation / 1e-4)) * 0.005;
  const std::complex<double> drop = std::complex(0.0, kPulsation) * 1000.0 * 0.04 * 0.01 / (1.0 - std::tanh(k) / k);
  for (int i = 0; i < 8; ++i) {
    run.advance_to({.time = 0.6 + 0.02 * i});
    const std::complex<double> phase = std::exp(std::complex(0.0, kPulsation * run.clock().time()));
    EXPECT_NEAR(run.metric("feed_flow_rate"), 1e-4 * phase.imag(), 2e-6);
    EXPECT_NEAR(run.metric("pressure_drop"), (drop * phase).imag(), 0.02 * std::abs(drop));
    EXPECT_NEAR(run.metric("drain_flow_rate"), run.metric("feed_flow_rate"), 1.5e-6);
  }
  EXPECT_THAT(refusal_of(executor(), run.scene()), HasSubstr("will not become steady"));
}

TEST_P(Openings, ASurfaceASolidAndAThickPipeAreTheSameDuct) {
  Mesh thick = make_shape("tube", {0.02, 0.02, 0.04});
  const Mesh skin = make_shape("tube", {0.03, 0.03, 0.04});
  const auto corner = [](const Mesh& tube, int end, double turns) {
    const Double3 wanted{std::cos(2 * std::numbers::pi * turns), std::sin(2 * std::numbers::pi * turns), end - 0.5};
    return std::ranges::max(tube.vertices, {}, [&](Double3 p) { return dot(p, wanted); });
  };
  const Mesh bore = thick;
  thick.append(skin);
  for (int side = 0; side < 2 * 48; ++side) {
    const auto first = static_cast<int>(thick.vertices.size());
    for (const int k : {0, 1, 2, 3})
      thick.vertices.push_back(corner(k < 2 ? bore : skin, side / 48, (side + (k == 1 || k == 2 ? 1 : 0)) / 48.0));
    thick.add_polygon({first, first + 1, first + 2, first + 3});
  }
  const TemporaryFolder folder;
  std::vector<double> drops;
  for (const std::string& geometry : {std::string("shape = 'tube', size = [0.02, 0.02, 0.04]"),
                                      std::string("shape = 'cylinder', size = [0.02, 0.02, 0.04]"),
                                      fmt::format("file = '{}'", folder.with("thick.obj", as_obj(thick)))}) {
    dynascope::Run run(executor(),
                       flow_scene(kOil, fmt::format("{}pipe = {{role = 'vessel', {}}}", kPipeEnds, geometry)));
    run.advance(1000);
    drops.push_back(run.metric("pressure_drop"));
  }
  EXPECT_NEAR(drops[0], 3.2, 0.1);
  EXPECT_NEAR(drops[1], drops[0], 1e-4);
  EXPECT_NEAR(drops[2], drops[0], 1e-4);
}

TEST_P(Openings, ShapesOnAStirredTankMixTwoFeedsAndTheRunResumes) {
  dynascope::Run run(
      executor(),
      flow_scene(
          "dimensions = 2\nresolution = 50\nviscosity = 1e-4\nscalar = 'dye'\nprandtl = 1",
          "tank = {role = 'vessel', shape = 'box', size = [0.1, 0.1, 0.1]}\n"
          "paddle = {role = 'wall', shape = 'box', size = [0.04, 0.005, 1], rpm = 30}\n"
          "ink = {role = 'inlet', shape = 'plane', size = [0.1, 0.02, 0], pitch = 90, at = [-0.05, 0, 0], flow_rate = "
          "2e-4, dye = 1}\n"
          "water = {role = 'inlet', shape = 'plane', size = [0.03, 0.1, 0], roll = 90, at = [0, -0.05, 0], flow_rate = "
          "6e-4}\n"
          "drain = {role = 'outlet', shape = 'plane', size = [0.1, 0.04, 0], pitch = 90, at = [0.05, 0.02, 0]}"));
  run.advance(1003);
  dynascope::Run resumed(executor(), run.scene(), run.snapshot());
  for (dynascope::Run* each : {&run, &resumed}) each->advance(100);
  EXPECT_EQ(resumed.state_hash(), run.state_hash());
  run.advance_to({.time = 10});
  EXPECT_NEAR(run.metric("ink_flow_rate"), 2e-4, 1e-9);
  EXPECT_NEAR(run.metric("drain_mean_flow_rate"), 8e-4, 4e-6);
  EXPECT_NEAR(run.metric("ink_dye_rate"), 2e-4, 1e-9);
  EXPECT_EQ(run.metric("water_dye_rate"), 0);
  run.advance_to({.time = 80});
  EXPECT_NEAR(run.metric("drain_dye"), 0.25, 0.01);
}

TEST_P(Openings, AnEditStartsTheMeansAgainAndShortensTheStepAsNeeded) {
  dynascope::Run run(executor(), plates("speed = 0.01"));
  run.advance(100'000, run.scene().end);
  const double step = run.clock().time_step;
  run.edit("feed.flow_rate", 4e-3);
  EXPECT_FALSE(run.clock().is_finished);
  run.advance(100'000, run.scene().end);
  EXPECT_LT(run.clock().time_step, step / 4);
  EXPECT_NEAR(run.metric("mean_pressure_drop"), 40 * 4.8, 2);
  EXPECT_THROW(run.edit("feed.face", "+y"), InputError);
}

TEST_P(Openings, AJetInATunnelLeavesByItsOutlet) {
  dynascope::Run run(
      executor(),
      flow_scene(
          "dimensions = 2\nsize = [4, 1, 1]\nresolution = 80\nspeed = 1\nviscosity = 0.02\ndensity = 1\nboundary.x = "
          "'tunnel'",
          "jet = {role = 'inlet', shape = 'plane', size = [0.4, 1, 0], roll = 90, at = [1, 0, 0], flow_rate = 0.2}"));
  run.advance(4000);
  const std::vector<float> pressure = downloaded(executor(), run.simulation().field("pressure").samples.values, 1600);
  const std::vector<float> velocity = downloaded(executor(), run.simulation().field("velocity").samples.values, 4800);
  double flow = 0;
  for (int y = 0; y < 20; ++y) flow += velocity[3 * (80 * y + 60)] / 20;
  EXPECT_NEAR(flow, 1.2, 0.005);
  EXPECT_NEAR(pressure[80 * 10 + 79], 0, 0.25);
}

TEST_P(Openings, FrictionThatTheGridCannotGiveIsUndefined) {
  Scene scene = plates("speed = 30");
  scene.parameters.set("turbulence", "smagorinsky");
  dynascope::Run run(executor(), scene);
  run.advance(2000);
  EXPECT_TRUE(std::isnan(run.metric("pressure_drop")));
  EXPECT_TRUE(std::isnan(run.metric("feed_mean_pressure")));
  EXPECT_NEAR(run.metric("drain_mean_flow_rate"), 0.3, 0.003);
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("It would at resolution = 330")));
}

TEST_P(Openings, AThroatOfAFewCellsGivesNoPressureDrop) {
  dynascope::Run run(
      executor(),
      flow_scene("dimensions = 2\nsize = [0.04, 0.01, 1]\nviscosity = 1e-4\nresolution = 80",
                 "feed = {role = 'inlet', face = '-x', speed = 0.001}\ndrain = {role = 'outlet', face = '+x'}\n"
                 "weir = {role = 'wall', shape = 'box', size = [0.004, 0.016, 1], at = [0.02, 0, 0]}"));
  run.advance(3000);
  EXPECT_TRUE(std::isnan(run.metric("pressure_drop")));
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("It would at resolution = 1")));
}

TEST_P(Openings, WarmWaterStaysWarmInAPipeWhoseEndsAreNamedByFaces) {
  dynascope::Run run(executor(), flow_scene("dimensions = 2\nscalar = 'heat'\nheat.gravity = 0\nresolution = 50",
                                            "pipe = {role = 'vessel', shape = 'box', size = [0.04, 0.01, 0.01]}\n"
                                            "feed = {role = 'inlet', face = '-x', speed = 0.002, temperature = "
                                            "300}\ndrain = {role = 'outlet', face = '+x'}"));
  run.advance_to({.time = 300});
  EXPECT_NEAR(run.metric("mean_temperature"), 300, 0.01);
  EXPECT_NEAR(run.metric("pressure_drop"), 12 * 998e-6 * 0.04 * 0.002 / 1e-4, 3e-4);
  const Settings& settings = run.settings();
  for (const Parameter& parameter : settings.schema().parameters())
    EXPECT_NO_THROW(std::ignore = settings.is_active(parameter));
}

TEST_P(Openings, WhatCannotFlowIsRefusedWithItsPlace) {
  const std::string pipe = "pipe = {role = 'vessel', shape = 'tube', size = [0.02, 0.02, 0.04]}\n";
  const std::string feed = "feed = {role = 'inlet', opening = [0, 0, -1], speed = 0.01}\n";
  const auto refusal = [&](const std::string& objects) { return refusal_of(executor(), flow_scene(kOil, objects)); };
  EXPECT_THAT(refusal(pipe + feed), HasSubstr("leaks at [0, 0, 0.02] (0.02 m across)"));
  EXPECT_THAT(refusal(pipe + "feed = {role = 'inlet'}\ndrain = {role = 'outlet'}"),
              HasSubstr("'feed': it is on no opening. Set its `opening` to one of [0, 0, "));
  EXPECT_THAT(refusal(feed), HasSubstr("'feed': it is on no opening"));
  EXPECT_THAT(refusal(pipe + feed + "drain = {role = 'outlet', opening = [0, 0, -1]}"), HasSubstr("is that of feed"));
  EXPECT_THAT(refusal(pipe + feed + "drain = {role = 'outlet', flow_rate = 0}"), HasSubstr("cannot balance"));
  EXPECT_THAT(refusal(pipe + kPipeEnds + "valve = {role = 'wall', shape = 'disc', size = [0.03, 0.03, 0]}"),
              HasSubstr("cuts the others off"));
  EXPECT_THAT(refusal(pipe + kPipeEnds + "more = {role = 'inlet', shape = 'disc', size = [0.01, 0.01, 0]}"),
              HasSubstr("'more': no fluid meets it at [0, 0, 0]"));
  EXPECT_THAT(refusal(pipe + kPipeEnds + "more = {role = 'inlet', shape = 'box'}"), HasSubstr("must be a flat sheet"));
  EXPECT_EQ(refusal(pipe + feed + "drain = {role = 'outlet', speed = 0.01}"), "");
  EXPECT_THROW(plates("speed = 1, pressure = 2"), InputError);

  dynascope::Run leaking(executor(), flow_scene(kOil, pipe + feed));
  EXPECT_THROW(leaking.advance(1), InputError);
  EXPECT_THAT(column(leaking.simulation().features("openings").point_columns, "red"), testing::Contains(255));
}

TEST_P(Openings, ASavedSceneKeepsWhatWasGiven) {
  const Scene scene = plates("pressure = 3", ", flow_rate = 0");
  const Scene read = parse_scene(format_scene(scene, "."), "saved.toml");
  EXPECT_EQ(read.parameters, scene.parameters);
  EXPECT_EQ(read.parameters.word("feed.given"), "pressure");
  EXPECT_EQ(read.parameters.word("drain.given"), "flow_rate");
  EXPECT_FALSE(read.parameters.flag("drain.has_opening"));
}

TEST_P(Openings, ABodyInATunnelAlsoSettles) {
  dynascope::Run run(executor(),
                     preset_with("fluid/cylinder", {{"resolution", Index{220}}, {"smoke.nozzles", Index{0}}}));
  run.advance(200'000, {.finished = true});
  ASSERT_TRUE(run.clock().is_finished);
  const double mean = run.metric("mean_drag_coefficient");
  const double error = run.metric("mean_drag_coefficient_error");
  EXPECT_LT(error, 0.005 * mean);
  run.advance(run.clock().step);
  EXPECT_NEAR(run.metric("mean_drag_coefficient"), mean, error + 0.001 * mean);
}

}  // namespace
}  // namespace dynascope
