// Domains and regions that are objects.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using ReactionObjects = OnEachBackend;
ON_EACH_BACKEND(ReactionObjects);

Scene dish(const std::string& equations, const std::string& parameters, const std::string& objects) {
  return parse_scene("simulation = 'reaction'\n[parameters]\nequations = '''\n" + equations + "\n'''\n" + parameters +
                         "\n[objects]\n" + objects,
                     "dish.toml");
}

TEST_P(ReactionObjects, TheDomainIsWhatItsObjectsEncloseLessItsHoles) {
  const std::string objects = R"(
    left = {role = 'domain', shape = 'cylinder', size = [80, 80, 10], at = [60, 128, 0]}
    hole = {role = 'domain', shape = 'box', size = [20, 20, 20], at = [60, 128, 0], yaw = 30, keeps = 'outside'}
    right = {role = 'domain', shape = 'box', size = [40, 40, 40], at = [256, 100, 0]}
    drop = {role = 'region', shape = 'box', size = [40, 10, 10], at = [256, 100, 0], u = 8})";
  dynascope::Run run(executor(), dish("du/dt = 5 * lap(u)\nu(0) = 0", "boundary = 'no-flux'", objects));
  const std::vector<float> mask = fetch_field(run, "mask");
  const auto cells = static_cast<double>(mask.size() - std::ranges::count(mask, 0));
  EXPECT_NEAR(cells, std::numbers::pi * 1600 - 400 + 800, 30);
  EXPECT_EQ(std::ranges::count(mask, 2), 200);
  // The drop spreads through its own piece of the domain alone.
  run.advance_to({.time = 300});
  EXPECT_NEAR(run.metric("u_mean") * cells, 1600, 0.1);
  EXPECT_NEAR(run.metric("u_max"), 2, 1e-3);
  EXPECT_EQ(run.metric("u_min"), 0);
}

// Layers in series carry one flux, so the slopes go inversely as the diffusivities.
TEST_P(ReactionObjects, ARegionHasItsOwnDiffusivityWhichIsLive) {
  dynascope::Run run(executor(),
                     dish("du/dt = div_grad(D, u)\nD = 1",
                          "dimensions = 1\nresolution = 100\nsize = [1, 1, 1]\nboundary = 'fixed'\nu.x_high = "
                          "'fixed'\nu.x_high_value = 1\nprecision = 'fp64'",
                          "slab = {role = 'region', shape = 'box', size = [1, 1, 1], at = [1, 0, 0], D = 4}"));
  const auto ratio = [&] {
    const std::vector<float> u = fetch_field(run, "u");
    return (u[30] - u[10]) / (u[90] - u[70]);
  };
  run.advance_to({.time = 1});
  EXPECT_NEAR(ratio(), 4, 0.004);
  run.edit("slab.D", 0.5);
  run.advance_to({.time = 3});
  EXPECT_NEAR(ratio(), 0.5, 0.0005);
  run.edit("slab.own_D", false);
  run.advance_to({.time = 4.5});
  EXPECT_NEAR(ratio(), 1, 0.001);
}

TEST_P(ReactionObjects, TheStepFollowsATinyStiffRegion) {
  dynascope::Run run(executor(),
                     dish("du/dt = -k * u\nk = 0.01\nu(0) = 1", "",
                          "spot = {role = 'region', shape = 'box', size = [1, 1, 1], at = [77.5, 31.5, 0], k = 50}"));
  run.advance_to({.time = 0.04});
  EXPECT_NEAR(run.metric("u_min"), std::exp(-50 * run.clock().time()), 0.01 * std::exp(-50 * run.clock().time()));
  run.advance_to({.time = 10});
  EXPECT_NEAR(run.metric("u_min"), 0, 1e-6);
  EXPECT_NEAR(run.metric("u_max"), std::exp(-0.01 * run.clock().time()), 1e-3);
}

TEST_P(ReactionObjects, RegionsOutliveNewEquationsAndAreRefusedByName) {
  const std::string equations = "du/dt = -k * u\nk = 1\nu(0) = 1";
  dynascope::Run run(executor(), dish(equations, "resolution = 32",
                                      "spot = {role = 'region', shape = 'sphere', at = [99, 99, 0], k = 0}"));
  run.edit("equations", "du/dt = -k * u * u\nk = 2\nu(0) = 1");
  run.advance_to({.time = 1});
  EXPECT_EQ(run.metric("u_max"), 1);
  EXPECT_LT(run.metric("u_min"), 0.34);
  EXPECT_TRUE(parse_scene(format_scene(run.scene(), {}), "a.toml").parameters_after(1) == run.settings());
  const auto refused = [&](const std::string& objects) {
    return refusal([&] { const dynascope::Run other(executor(), dish(equations, "", objects)); });
  };
  EXPECT_THAT(refused("far = {role = 'region', shape = 'box', at = [999, 0, 0]}"),
              testing::HasSubstr("'far': it lies outside"));
  EXPECT_THAT(refused("high = {role = 'domain', shape = 'box', at = [99, 99, 99]}"),
              testing::HasSubstr("'high': it lies outside"));
  EXPECT_THAT(refused("open = {role = 'domain', shape = 'plane', at = [99, 99, 0]}"),
              testing::HasSubstr("'open': it encloses no cell"));
}

}  // namespace
}  // namespace dynascope
