// The wall model, Vreman's model, and the wind's direction and turbulence.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "kernels/fluid/wall_law.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using Turbulence = OnEachBackend;
ON_EACH_BACKEND(Turbulence);

TEST(WallLaw, IsLinearAtTheWallAndLogarithmicFarFromIt) {
  EXPECT_NEAR(fluid::speed_in_wall_units(1), 1, 1e-3);
  EXPECT_NEAR(fluid::speed_in_wall_units(1e4), std::log(1e4) / 0.41 + 5.03, 0.02);
  const std::vector<fluid::WallLaw::Line> table = fluid::WallLaw::entries();
  for (const double cell : {0.3, 4.0, 30.0, 1e3, 1e5}) {
    const double speed = fluid::speed_in_wall_units(fluid::kMatchingHeight * cell);
    EXPECT_NEAR(fluid::WallLaw{table.data()}.at(static_cast<float>(speed * cell)).wall_units, cell, 2e-3 * cell);
  }
  EXPECT_LT(fluid::WallLaw{table.data()}.at(0).slip, 1e-5);
}

// The channel of Lee and Moser between walls that rise by 1 in 2, the slope at which a lattice errs most.
TEST_P(Turbulence, AWallThatIsTiltedToTheGridHasTheFrictionOfOneThatIsNot) {
  const double angle = std::atan(0.5);
  const double width = 0.8 * std::cos(angle);
  std::string walls;
  for (int k = 0; k < 3; ++k) {
    walls += fmt::format("w{} = {{role = 'wall', shape = 'box', size = [6, {}, 3], at = [1, {}, 0], yaw = {}}}\n", k,
                         width / 4, k - 0.497, angle * 180 / std::numbers::pi);
  }
  dynascope::Run run(
      executor(),
      flow_scene(
          fmt::format("dimensions = 2\nsize = [2, 1, 1]\nresolution = 56\nlevels = 1\nspeed = 1\nsmooth_start = false\n"
                      "boundary = {{x = 'periodic', y = 'periodic'}}\nviscosity = {}\nacceleration = {}",
                      width / 250000, 2 * std::pow(0.0414872, 2) / width / std::cos(angle)),
          walls));
  run.advance_to({.time = 250});
  EXPECT_NEAR(run.metric("mean_velocity") / std::cos(angle), 1, 0.04);
}

// In the middle of a turbulent channel the eddy viscosity is 0.06 to 0.1 of the friction speed times the half-height.
TEST_P(Turbulence, EddiesSpreadDyeAcrossAChannelAndLoseNone) {
  dynascope::Run run(
      executor(),
      flow_scene(
          "dimensions = 2\nsize = [0.2, 2, 1]\nresolution = 40\nspeed = 1\nviscosity = 8e-6\n"
          "acceleration = 0.00172\nboundary = {x = 'periodic', y = 'wall'}\nscalar = 'dye'\ndye.source = 'brush'",
          ""));
  run.advance_to({.time = 300});
  run.paint({.target = "scalar", .value = 1, .radius = 0.06, .points = {{-1, 1, 0.025}, {1, 1, 0.025}}});
  const auto moment = [&](int order) {
    double sum = 0;
    for (int i = 0; const float dye : fetch_field(run, "dye"))
      sum += dye * std::pow(0.05 * (cell_at({4, 40, 1}, i++).y - 19.5), order);
    return sum;
  };
  const double amount = moment(0);
  const double spread = moment(2);
  run.advance_to({.time = 305});
  EXPECT_NEAR(moment(0), amount, 1e-3 * amount);
  EXPECT_NEAR((moment(2) - spread) / amount / (2 * 5) * 0.9 / 0.0415, 0.08, 0.025);
}

TEST_P(Turbulence, TheWallModelIsChosenByTheReynoldsNumberAndFollowsEdits) {
  dynascope::Run run(executor(), preset_with("fluid/sphere",
                                             {{"resolution", Index{32}}, {"levels", Index{1}}, {"smagorinsky", 0.12}}));
  const auto is_modelled = [&] {
    return std::ranges::count(run.simulation().derived(), "Boundary layers", &Derived::label) > 0;
  };
  EXPECT_FALSE(is_modelled());
  run.advance(51);
  run.edit("reynolds", 1e7);
  EXPECT_TRUE(is_modelled());
  run.advance(200);
  run.edit("turbulence", "smagorinsky");
  EXPECT_FALSE(is_modelled());
  run.advance(20);
  EXPECT_TRUE(run.check_health());
}

TEST_P(Turbulence, VremansModelLeavesALaminarChannelAloneWhereSmagorinskysBrakesIt) {
  const auto mean_speed = [&](const std::string& model) {
    dynascope::Run run(executor(),
                       flow_scene("dimensions = 2\nsize = [0.25, 1, 1]\nresolution = 16\nspeed = 1.5\nviscosity = "
                                  "0.004\nacceleration = 0.048\n"
                                  "smagorinsky = 0.3\nboundary = {x = 'periodic', y = 'wall'}\nturbulence = '" +
                                      model + "'",
                                  ""));
    run.advance_to({.time = 200});
    return run.metric("mean_velocity");
  };
  EXPECT_NEAR(mean_speed("vreman"), 1, 0.01);
  EXPECT_LT(mean_speed("smagorinsky"), 0.85);
}

// Dennis and Chang, J. Fluid Mech. 42 (1970): 2.045 at a Reynolds number of 20, in unbounded flow.
TEST_P(Turbulence, ACylindersDragIsThatOfOpenFlowFromAnyDirection) {
  for (const double heading : {0.0, 143.0}) {
    dynascope::Run run(executor(),
                       flow_scene(fmt::format("dimensions = 2\nspeed = 1\nreynolds = 20\nwind_heading = {}", heading),
                                  "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 1]}"));
    run.advance_to({.time = 40});
    EXPECT_NEAR(run.metric("drag_coefficient"), 2.045, 0.06) << heading;
    EXPECT_NEAR(run.metric("lift_coefficient"), 0, 0.01) << heading;
    EXPECT_NEAR(run.metric("rod_force_x") / run.metric("drag"), std::cos(heading * std::numbers::pi / 180), 0.01);
  }
  EXPECT_THAT(
      refusal([&] { const dynascope::Run run(executor(), flow_scene("wind_heading = 10\nboundary.y = 'wall'", "")); }),
      HasSubstr("boundary.y"));
}

// The tunnel is symmetric, and the wake that stays so has a drag coefficient of 1.08.
TEST_P(Turbulence, AWakeShedsBeforeItsRunEnds) {
  dynascope::Run run(executor(), flow_scene("dimensions = 2\nspeed = 1\nreynolds = 100",
                                            "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 1]}"));
  run.advance_to(run.scene().end);
  EXPECT_NEAR(run.metric("mean_drag_coefficient"), 1.33, 0.03);
  EXPECT_NEAR(run.metric("strouhal"), 0.165, 0.004);
}

TEST_P(Turbulence, TheInletHasTheIntensityThatWasAskedFor) {
  Scene scene = flow_scene(
      "size = [0.5, 1, 1]\nresolution = 40\nspeed = 2\ninlet_turbulence = 0.05\neddy_size = 0.08\naverage = "
      "true\naverage_from = 0.3",
      "");
  dynascope::Run run(executor(), scene);
  run.advance_to({.time = 2});
  const std::vector<float> energy = fetch_field(run, "turbulent_energy");
  double sum = 0;
  for (int z = 5; z < 35; ++z) {
    for (int y = 5; y < 35; ++y) sum += energy[cell_index({20, 40, 40}, {1, y, z})];
  }
  EXPECT_NEAR(std::sqrt(sum / 900 * 2 / 3) / 2, 0.05, 0.0075);
  scene.parameters.set("eddy_size", 0.01);
  EXPECT_THAT(refusal([&] { const dynascope::Run other(executor(), scene); }), HasSubstr("eddy_size"));
}

}  // namespace
}  // namespace dynascope
