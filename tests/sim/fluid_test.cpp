#include <numbers>

#include "sim/fluid/body.h"
#include "sim/fluid/shapes.h"
#include "sim/io/mesh_reader.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;
using WindTunnel = OnEachBackend;
ON_EACH_BACKEND(WindTunnel);

TEST(Body, FrontalAreaIsThatOfTheShadow) {
  EXPECT_NEAR(frontal_area(stock_shape("sphere")), pi, 0.005);
  EXPECT_NEAR(frontal_area(stock_shape("cube")), 1, 1e-9);
  EXPECT_NEAR(frontal_area(parse_obj(kTetrahedron)), 2.25, 0.005);
}

TEST(Body, TakesTheAxesAndLengthThatAreSet) {
  const Settings settings =
      preset_with("fluid/wind-tunnel", {{"body.forward", "+y"}, {"body.up", "+x"}, {"body.length", 0.6}}).parameters;
  const Body body(parse_obj(kTetrahedron), settings, Domain(settings));
  EXPECT_LT(length(body.size() - Double3{0.6, 0.3, 0.4}), 1e-12);
  const Mesh placed = body.placed(settings, Domain(settings));
  EXPECT_EQ(placed.vertices[2].x, placed.bounds().low.x);
  EXPECT_EQ(placed.vertices[1].z, placed.bounds().high.z);
}

// In the 2D Taylor-Green vortex every field is known.
TEST_P(WindTunnel, FieldsAreInSiUnits) {
  constexpr double kSpeed = 3;
  constexpr double kWave = 2 * pi / 0.5;
  dynascope::Run run(executor(), preset_with("fluid/cavity", {{"size", Double3{0.5, 0.5, 0.5}},
                                                              {"resolution", Index{128}},
                                                              {"speed", kSpeed},
                                                              {"density", 1000.0},
                                                              {"start", "vortex"},
                                                              {"boundary.x", "periodic"},
                                                              {"boundary.y", "periodic"}}));
  const auto expect_peak = [&](const char* name, double peak) {
    EXPECT_NEAR(std::ranges::max(fetch_field(run, name)), peak, 0.005 * peak) << name;
  };
  expect_peak("velocity", kSpeed);
  expect_peak("pressure", 1000 * kSpeed * kSpeed / 2);
  expect_peak("vorticity", 2 * kSpeed * kWave);
  expect_peak("q_criterion", kSpeed * kSpeed * kWave * kWave);
  const double energy = run.metric("kinetic_energy");
  EXPECT_NEAR(energy, 1000 * kSpeed * kSpeed / 4, 0.01);
  run.advance_to({.time = 0.5});
  const double viscosity = kSpeed * 0.5 / 1000;
  EXPECT_NEAR(run.metric("kinetic_energy") / energy, std::exp(-4 * viscosity * kWave * kWave * run.clock().time()),
              0.005);
}

TEST_P(WindTunnel, TheFlowFollowsALiveChangeOfSpeed) {
  dynascope::Run run(executor(), small("fluid/wind-tunnel", 48));
  for (const double speed : {60.0, 3.0}) {
    run.advance(100);
    const double before = run.metric("mean_velocity");
    run.edit("speed", speed);
    EXPECT_NEAR(run.metric("mean_velocity"), before, 1e-4 * before);
    run.advance(2500);
    EXPECT_NEAR(run.metric("mean_velocity"), speed, 0.03 * speed);
    EXPECT_NEAR(run.clock().time_step * speed / (3.0 / 48), 0.08, 0.02);
  }
}

TEST_P(WindTunnel, PitchGivesLiftOfTheRightSign) {
  const auto lift_at = [&](double pitch) {
    Scene scene = small("fluid/wind-tunnel", 64);
    scene.parameters.set("body.pitch", pitch);
    dynascope::Run run(executor(), scene);
    run.advance(700);
    return run.metric("lift_coefficient");
  };
  EXPECT_GT(lift_at(0), 0.3);
  EXPECT_LT(lift_at(-36), -0.3);
}

TEST_P(WindTunnel, EveryRealMeshStandsInTheWind) {
  if (!std::filesystem::exists(data_folder())) GTEST_SKIP() << "no real data";
  int tried = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(data_folder())) {
    const std::string extension = extension_of(file);
    if (extension != ".stl" && extension != ".obj" &&
        (extension != ".ply" || file.path().parent_path().filename() != "clouds"))
      continue;
    SCOPED_TRACE(file.path());
    Scene scene = small("fluid/wind-tunnel", 56);
    scene.set_input(file);
    dynascope::Run run(executor(), scene);
    run.advance(500);
    EXPECT_TRUE(run.check_health());
    const double drag = run.metric("drag");
    EXPECT_GT(drag, 0);
    run.advance(1);
    EXPECT_NEAR(run.metric("drag"), drag, 0.05 * drag);
    EXPECT_TRUE(std::isfinite(run.metric("drag_coefficient")));
    ++tried;
  }
  EXPECT_GE(tried, 15);
}

}  // namespace
}  // namespace dynascope::fluid
