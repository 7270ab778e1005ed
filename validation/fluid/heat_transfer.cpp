// Heat that passes through curved walls, with every numerical setting left as it is by default.
#include <fmt/format.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "validation/fluid/cases.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;
using Checks = std::vector<Check>;

// With a heat capacity of 1 J/(m³ K), so that the conductivity is the diffusivity, and no buoyancy.
Scene heated(const std::string& parameters, const std::string& objects) {
  return parse_scene(fmt::format("simulation = 'fluid'\n[parameters]\nscalar = 'heat'\ndensity = 1\n"
                                 "heat = {{ cold = 300, gravity = 0, capacity = 1 }}\n{}\n[objects]\n{}",
                                 parameters, objects),
                     "heat.toml");
}

Checks annulus(Executor& executor) {
  Run run(executor, heated("dimensions = 2\nviscosity = 1\nprandtl = 1\nresolution = 50",
                           "shell = { role = 'vessel', shape = 'cylinder', size = [1, 1, 1], temperature = 300 }\n"
                           "rod = { role = 'wall', shape = 'cylinder', size = [0.4, 0.4, 1], temperature = 340 }"));
  run.advance_to({.time = 0.2});
  const double exact = 2 * pi * 40 / std::log(2.5);
  return {{"heat from the rod", run.metric("rod_heat"), exact, 0.002 * exact},
          {"heat into the shell", -run.metric("shell_heat"), exact, 0.002 * exact}};
}

// Graetz's problem in a tube that is tilted to the grid, at a Péclet number of 100 and x / (D Pe) = 0.05. The series is
// that of Shah and London (1978). It leaves out conduction along the tube, which adds about 1% here.
Checks graetz(Executor& executor) {
  Run run(executor, heated("viscosity = 0.02\nprandtl = 2",
                           "pipe = { role = 'vessel', shape = 'tube', size = [1, 1, 5], pitch = 35, yaw = 20, "
                           "temperature = 320 }\n"
                           "feed = { role = 'inlet', opening = [0, 0, -9], speed = 1 }\ndrain = { role = 'outlet' }"));
  run.advance_to(run.scene().end);
  const double left = 0.81905 * std::exp(-2 * 7.31359 * 0.05) + 0.09753 * std::exp(-2 * 44.6095 * 0.05);
  const double nusselt = -std::log(left) / (4 * 0.05);
  return {{"mean Nusselt number", -std::log((320 - run.metric("drain_temperature")) / 20) / (4 * 0.05), nusselt,
           0.03 * nusselt},
          {"heat out over heat in, less 1", run.metric("drain_heat") / run.metric("pipe_heat") - 1, 0, 1e-3}};
}

// Lange, Durst and Breuer, Int. J. Heat Mass Transfer 41 (1998), at Re 40 and Pr 0.7. The grid is refined.
Checks cylinder(Executor& executor) {
  Run run(executor, heated("dimensions = 2\nspeed = 1\nviscosity = 0.025\nprandtl = 0.7",
                           "rod = { role = 'wall', shape = 'cylinder', size = [1, 1, 1], temperature = 310 }"));
  run.advance_to(run.scene().end);
  return {{"Nusselt number", run.metric("rod_heat") / (pi * 0.025 / 0.7 * 10), 3.28, 0.03 * 3.28}};
}

// Gnielinski's correlation, by the hydraulic diameter and with Dean's friction for a channel. It is itself good to
// about 10%. The heat that a given flux has brought in is known, so the fluid's mixed temperature is too.
Checks turbulent_channel(Executor& executor, double prandtl) {
  constexpr double kReynolds = 1e5;
  constexpr double kFlux = 0.01;
  Run run(executor, heated(fmt::format("dimensions = 2\nviscosity = {}\nprandtl = {}\nsize = [80, 1.2, 1]\norigin = "
                                       "[0, -0.6, 0]\nresolution = 2000",
                                       2 / kReynolds, prandtl),
                           fmt::format(R"(
    low = {{ role = "wall", shape = "box", size = [71, 1, 1], at = [34.5, -1, 0], heat_flux = {0} }}
    high = {{ role = "wall", shape = "box", size = [71, 1, 1], at = [34.5, 1, 0], heat_flux = {0} }}
    last_low = {{ role = "wall", shape = "box", size = [11, 1, 1], at = [75.5, -1, 0], heat_flux = {0} }}
    last_high = {{ role = "wall", shape = "box", size = [11, 1, 1], at = [75.5, 1, 0], heat_flux = {0} }}
    feed = {{ role = "inlet", face = "-x", flow_rate = 1 }}
    drain = {{ role = "outlet", face = "+x" }})",
                                       kFlux)));
  run.advance_to({.time = 200});
  const double above_mixed = run.metric("last_low_temperature") - (300 + 2 * kFlux * 75);
  const double friction = 0.073 * std::pow(kReynolds / 2, -0.25) / 2;
  const double nusselt =
      friction * (kReynolds - 1000) * prandtl / (1 + 12.7 * std::sqrt(friction) * (std::cbrt(prandtl * prandtl) - 1));
  return {{"Nusselt number", kFlux / above_mixed * kReynolds * prandtl, nusselt, 0.1 * nusselt},
          {"rise at the outlet", run.metric("drain_temperature") - 300, 160 * kFlux, 0.002 * 160 * kFlux}};
}

}  // namespace

std::vector<Validation> heat_transfer() {
  return {{"heated-annulus", false, annulus},
          {"graetz", true, graetz},
          {"heated-cylinder", true, cylinder},
          {"heated-channel-air", true, [](Executor& executor) { return turbulent_channel(executor, 0.71); }},
          {"heated-channel-water", true, [](Executor& executor) { return turbulent_channel(executor, 7); }}};
}

}  // namespace dynascope::fluid
