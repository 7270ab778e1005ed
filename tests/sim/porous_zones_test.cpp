// Objects that the fluid passes through.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using PorousZones = OnEachBackend;
ON_EACH_BACKEND(PorousZones);

// A plug that is 4.3 cells thick, in a duct with no friction of its own.
TEST_P(PorousZones, APlugTakesThePressureOfDarcyAndForchheimer) {
  for (const auto& [dimensions, permeability, loss] :
       {std::tuple(2, 1e-6, 0.0), {2, 1e-8, 0.0}, {2, 0.0, 2000.0}, {3, 1e-6, 2000.0}}) {
    dynascope::Run run(
        executor(),
        flow_scene(
            fmt::format(
                "dimensions = {}\nsize = [0.04, 0.008, 0.008]\nresolution = 40\nviscosity = 1e-5\ndensity = 1000\n"
                "boundary = {{y = 'slip', z = 'slip'}}",
                dimensions),
            fmt::format(
                "feed = {{role = 'inlet', face = '-x', speed = 0.01}}\ndrain = {{role = 'outlet', face = '+x'}}\n"
                "plug = {{role = 'porous', shape = 'box', size = [0.0043, 0.02, 0.02], at = [0.02, 0, 0], "
                "permeability = {}, inertial_loss = {}}}",
                permeability, loss)));
    run.advance_to({.time = 12});
    const double drop = 0.0043 * 1000 * ((permeability > 0 ? 1e-5 / permeability * 0.01 : 0) + loss / 2 * 1e-4);
    EXPECT_NEAR(run.metric("pressure_drop"), drop, 0.02 * drop) << permeability << " " << loss;
    EXPECT_NEAR(run.metric("plug_force_x") / (0.008 * (dimensions == 2 ? 0.001 : 0.008)), drop, 0.02 * drop);
    EXPECT_NEAR(run.metric("max_speed"), 0.01, 5e-4);
  }
}

TEST_P(PorousZones, TheyBalanceABodyForceOnEveryLevelAndFollowEdits) {
  dynascope::Run run(
      executor(),
      flow_scene("dimensions = 2\nsize = [1, 1, 1]\nresolution = 24\nspeed = 1\nstart = 'rest'\nviscosity = 0.01\n"
                 "acceleration = 1\nboundary = {x = 'periodic', y = 'periodic'}",
                 "bed = {role = 'porous', shape = 'box', size = [2, 2, 2], permeability = 0.005, at = [0.5, 0.5, 0]}\n"
                 "fine = {role = 'refine', at = [0.5, 0.5, 0], size = [0.2, 0.2, 1]}"));
  run.advance_to({.time = 5});
  EXPECT_NEAR(run.metric("mean_velocity"), 0.5, 1e-3);
  EXPECT_NEAR(run.metric("max_speed"), 0.5, 1e-3);
  EXPECT_NEAR(run.metric("bed_force_x") * 48, 1.204, 3e-3);
  run.edit("bed.permeability", 0.001);
  run.advance_to({.time = 7});
  EXPECT_NEAR(run.metric("mean_velocity"), 0.1, 1e-3);
  Executor cpu(Backend::Cpu);
  dynascope::Run other(cpu, run.scene());
  other.advance_to({.steps = run.clock().step});
  EXPECT_EQ(other.state_hash(), run.state_hash());
}

TEST_P(PorousZones, OneThatCannotWorkIsRefused) {
  const auto complaint = [&](const std::string& parameters, const std::string& keys) {
    return refusal([&] {
      const dynascope::Run run(
          executor(), flow_scene("resolution = 24\n" + parameters, "a = {role = 'porous', shape = 'box'" + keys + "}"));
    });
  };
  EXPECT_THAT(complaint("", ", at = [9, 0, 0]"), HasSubstr("encloses no part"));
  EXPECT_THAT(complaint("storage = 'fp32'", ""), HasSubstr("moments"));
  EXPECT_THAT(complaint("", ", scale = 1e4"), HasSubstr("cells across"));
}

}  // namespace
}  // namespace dynascope
