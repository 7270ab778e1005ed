// How a body first meets the wind: at which angle, and how gently.
#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/scenes.h"
#include "validation/validation.h"

namespace dynascope {
namespace {

using FluidStart = OnEachBackend;
ON_EACH_BACKEND(FluidStart);

TEST_P(FluidStart, DragRisesAndSettlesWithoutRinging) {
  const auto drags = [&](const char* start, bool is_smooth = true) {
    dynascope::Run run(
        executor(),
        preset_with("fluid/sphere",
                    {{"resolution", Index{48}}, {"levels", Index{1}}, {"start", start}, {"smooth_start", is_smooth}}));
    std::vector<double> values(900);
    for (double& value : values) {
      run.advance(1);
      value = run.metric("drag") / (0.5 * 1.204 * std::numbers::pi / 4);
    }
    return values;
  };
  const std::vector<double> sudden = drags("wind", false);
  EXPECT_GT(std::ranges::max(sudden), 5 * sudden.back());
  for (const char* start : {"wind", "rest"}) {
    const std::vector<double> smooth = drags(start);
    EXPECT_GT(std::ranges::min(smooth), -0.01) << start;
    EXPECT_LT(std::ranges::max(smooth), 2 * smooth.back()) << start;
    EXPECT_NEAR(smooth.back(), sudden.back(), 0.05 * sudden.back()) << start;
  }
}

// The wind differs across the body, and its peak is 1.5 times its mean in 2D and 2.25 times in a duct.
TEST_P(FluidStart, DragInAParabolicWindRisesWithoutRinging) {
  const Scene channel = preset_with("fluid/cylinder", {{"resolution", Index{220}}});
  const Scene duct = preset_with("fluid/cylinder", {{"dimensions", Index{3}},
                                                    {"size", Double3{1, 0.41, 0.41}},
                                                    {"resolution", Index{100}},
                                                    {"body.spans", "z"},
                                                    {"body.position", Double3{0.3, 0.5, 0.5}}});
  for (const Scene& scene : {channel, duct}) {
    dynascope::Run run(executor(), scene);
    std::vector<double> drags(1500);
    for (double& drag : drags) {
      run.advance(1);
      drag = run.metric("drag_coefficient");
    }
    EXPECT_GT(std::ranges::min(drags), -0.01);
    EXPECT_LT(std::ranges::max(drags), 2 * drags.back());
  }
}

TEST_P(FluidStart, In2dPitchIsTheAngleOfAttack) {
  const auto loads = [&](double pitch, double yaw) {
    dynascope::Run run(executor(), preset_with("fluid/wing", {{"dimensions", Index{2}},
                                                              {"size", Double3{8, 6, 1}},
                                                              {"body.length", 1.0},
                                                              {"body.pitch", pitch},
                                                              {"body.yaw", yaw}}));
    run.advance(1000);
    EXPECT_EQ(run.metric("pitch_moment"), -run.metric("yaw_moment"));
    return std::pair(run.metric("lift_coefficient"), run.metric("drag_coefficient"));
  };
  const auto [lift, drag] = loads(8, 0);
  // Under the inviscid 2 pi sin(8 + 2 degrees), for a section with camber, and far over its drag.
  EXPECT_THAT(lift, testing::AllOf(testing::Gt(2 * drag), testing::Lt(1.09)));
  EXPECT_LT(loads(-8, 0).first, -drag);
  EXPECT_EQ(loads(0, -8).first, lift);
}

TEST_P(FluidStart, In2dAnyWallPitchesInThePlane) {
  const auto lift = [&](const std::string& turn) {
    dynascope::Run run(executor(),
                       flow_scene("dimensions = 2\nresolution = 120\nreynolds = 50\nlevels = 1",
                                  "plate = {role = 'wall', shape = 'box', size = [1, 0.15, 1], " + turn + "}"));
    run.advance(1500);
    return run.metric("lift");
  };
  EXPECT_GT(lift("pitch = 15"), 10 * std::abs(lift("pitch = 0")));
  EXPECT_EQ(lift("pitch = 15"), lift("yaw = -15"));
}

TEST_P(FluidStart, In2dASpinningCylinderHasLift) {
  dynascope::Run run(executor(), scene_with("fluid", {{"dimensions", Index{2}},
                                                      {"body.shape", "cylinder"},
                                                      {"body.length", 0.25},
                                                      {"speed", 1.0},
                                                      {"reynolds", 20.0},
                                                      {"body.spin", -1.0}}));
  run.advance(1500);
  EXPECT_GT(run.metric("lift_coefficient"), 1);
}

TEST(Checks, FailByNanAndByAWorseMiss) {
  EXPECT_TRUE((Check{"", 1.05, 1, 0.1, 0.3}.passes()));
  EXPECT_TRUE((Check{"", 1.2, 1, 0.1, 0.3}.is_known_miss()));
  for (const double value : {1.4, kUndefined, strict_max(strict_max(1, kUndefined), 1), strict_min(1, kUndefined)}) {
    const Check check{"", value, 1, 0.1, 0.3};
    EXPECT_FALSE(check.passes() || check.is_known_miss()) << value;
  }
}

}  // namespace
}  // namespace dynascope
