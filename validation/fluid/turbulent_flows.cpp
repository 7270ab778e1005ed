// Flows at the Reynolds numbers of engineering, with every numerical setting left as it is by default.
#include <fmt/format.h>

#include <numbers>

#include "kernels/mesh/rigid_motion.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "validation/fluid/cases.h"
#include "validation/fluid/test_bodies.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;
using Checks = std::vector<Check>;

// Lee and Moser, J. Fluid Mech. 774 (2015). The force is that of their friction, so their mean speed, 1, should result.
Checks channel(Executor& executor, int dimensions) {
  constexpr double kFrictionSpeed = 0.0414872;
  Run run(executor, parse_scene(fmt::format(R"(
    simulation = "fluid"
    [parameters]
    dimensions = {}
    size = [0.4, 2, 0.4]
    resolution = 40
    boundary = {{ x = "periodic", y = "wall", z = "periodic" }}
    speed = 1
    viscosity = 8e-6
    acceleration = {})",
                                            dimensions, kFrictionSpeed * kFrictionSpeed),
                                "channel.toml"));
  run.advance_to({.time = 1200});
  const double mean = run.metric("mean_velocity");
  Checks checks{{"friction coefficient", 2 * std::pow(kFrictionSpeed / mean, 2), 0.003442, 0.05 * 0.003442}};
  const FieldView view = run.simulation().field("velocity");
  const std::vector<double> velocity = fetch_values(executor, view);
  for (const auto& [height, speed] :
       {std::pair(0.038523, 18.1069), {0.10018, 20.5738}, {0.24133, 22.8856}, {0.49982, 24.9445}, {0.89941, 26.4996}}) {
    const double place = view.grid.place_of({0, height, 0}).y;
    const auto at = [&](int row) { return velocity[3 * cell_index(view.grid.points, {0, row, 0})]; };
    const int row = static_cast<int>(place);
    checks.push_back({fmt::format("u+ at y+ = {:.0f}", height * 5185.9),
                      std::lerp(at(row), at(row + 1), place - row) / kFrictionSpeed, speed, 0.05 * speed});
  }
  return checks;
}

// The pressure's fall along the third quarter and a little more of a pipe, clear of its ends. The reference is the
// trend of McKeon and others, J. Fluid Mech. 511 (2004).
Checks tilted_pipe(Executor& executor) {
  Run run(executor, parse_scene(R"(
    simulation = "fluid"
    parameters = { viscosity = 1e-6, density = 1000, average = true, average_from = 3 }
    [objects]
    pipe = { role = "vessel", shape = "tube", size = [0.1, 0.1, 2], pitch = 35, yaw = 20 }
    feed = { role = "inlet", opening = [0, 0, -9], speed = 1 }
    drain = { role = "outlet" })",
                                "pipe.toml"));
  run.advance_to({.time = 4});
  const std::vector<double> solid = fetch_values(executor, run.simulation().field("solid"));
  const FieldView view = run.simulation().field("average_pressure");
  const std::vector<double> pressure = fetch_values(executor, view);
  const Double3 axis = Placement{{}, {.pitch = 35 * pi / 180, .yaw = 20 * pi / 180}}.pose().rotation * Double3{0, 0, 1};
  const auto mean_at = [&](double station) {
    double sum = 0;
    double count = 0;
    for (Index i = 0; i < std::ssize(solid); ++i) {
      if (solid[i] != 0 ||
          std::abs(dot(view.grid.origin + cell_at(view.grid.points, i).as<double>() * view.grid.spacing, axis) -
                   station) > 0.05)
        continue;
      sum += pressure[i];
      ++count;
    }
    return sum / count;
  };
  return {{"friction factor", (mean_at(0) - mean_at(0.7)) / 0.7 * 0.1 / 500, 0.0178, 0.08 * 0.0178}};
}

// The interval is 10% round the experiments of Ahmed, Ramm and Faltin (1984) and of Meile and others (2011).
Checks ahmed(Executor& executor, double slant, double low, double high) {
  Scene scene = ahmed_scene(slant);
  scene.parameters.set("average", true);
  scene.parameters.set("average_from", 0.2);
  Run run(executor, scene);
  run.advance_to({.time = 0.4});
  // Along the slant's middle line, a cell and a half above it.
  const Double3 down{std::cos(slant * pi / 180), 0, -std::sin(slant * pi / 180)};
  const Double3 top = Double3{1.044, 0, 0.338} - Double3{0.222 * down.x, 0, 0};
  const FieldView view = run.simulation().field_near("average_velocity", std::array{Box{top, top + down * 0.222}});
  const std::vector<double> velocity = fetch_values(executor, view);
  // Over the wind's speed: from -1 to 0 where the flow has left the wall, and from 0 to 1 where it follows it.
  const auto speed_check = [&](const std::string& where, double share, bool is_separated) {
    const Double3 place = view.grid.place_of(top + down * (0.222 * share)) + Double3{-down.z, 0, down.x} * 1.5;
    const Index cell = cell_index(view.grid.points, (place + Double3{0.5, 0.5, 0.5}).as<int>());
    return Check{"speed " + where, velocity[3 * cell] / 40, is_separated ? -0.5 : 0.5, 0.5};
  };
  // The real flow leaves both slants at the top, and comes back only to the flatter one.
  return {{"drag coefficient", run.metric("mean_drag_coefficient"), (low + high) / 2, (high - low) / 2},
          speed_check("a quarter down the slant", 0.25, true),
          speed_check("near the slant's end", 0.9, slant > 30)};
}

// Ladson, NASA TM 4074 (1988), with 80 grit. The vortex that the start leaves behind adds cl² / (4 pi t) to the drag.
Checks naca0012(Executor& executor, double angle, double lift, double drag) {
  Run run(executor, naca_scene(angle));
  run.advance_to({.time = std::abs(angle) < 1 ? 10.0 : 80.0});
  Checks checks{{"drag coefficient", run.metric("mean_drag_coefficient"), drag, 0.25 * drag}};
  if (lift != 0) checks.push_back({"lift coefficient", run.metric("mean_lift_coefficient"), lift, 0.07 * lift});
  return checks;
}

double mean_of(Run& run, const std::string& metric, double from, double to) {
  constexpr int kSamples = 200;
  double sum = 0;
  for (int i = 0; i < kSamples; ++i) {
    run.advance_to({.time = std::lerp(from, to, (i + 1.0) / kSamples)});
    sum += run.fault() ? kUndefined : run.metric(metric);
  }
  return sum / kSamples;
}

// At a Reynolds number of 30,000, on the preset's two finest grids, over turns 8 to 12.
Checks rushton(Executor& executor) {
  const auto power_number = [&](const char* quality) {
    Scene scene = load_preset("fluid/stirred-tank");
    scene.set_quality(quality);
    scene.parameters.set("impeller.rpm", 180.0);
    Run run(executor, scene);
    return mean_of(run, "impeller_power", 8.0 / 3, 4) / (998 * 27 * 1e-5);
  };
  const double coarse = power_number("high");
  const double fine = power_number("ultra");
  return {{"power number", fine, 5.25, 0.75}, {"that on the coarser grid", coarse, fine, 0.07 * fine}};
}

Checks propeller(Executor& executor) {
  const auto thrust = [&](const char* quality) {
    Scene scene = load_preset("fluid/propeller");
    scene.set_quality(quality);
    Run run(executor, scene);
    return -mean_of(run, "drag", 0.1, 0.1 + 1.0 / 24);
  };
  const double fine = thrust("ultra");
  return {{"thrust on the coarser grid", thrust("high"), fine, 0.07 * std::abs(fine)}};
}

}  // namespace

std::vector<Validation> turbulent_flows() {
  std::vector<Validation> all = {
      {"turbulent-channel-2d", false, [](Executor& executor) { return channel(executor, 2); }},
      {"turbulent-channel", true, [](Executor& executor) { return channel(executor, 3); }},
      {"turbulent-pipe", true, tilted_pipe},
      {"ahmed-25", true, [](Executor& executor) { return ahmed(executor, 25, 0.257, 0.329); }},
      {"ahmed-35", true, [](Executor& executor) { return ahmed(executor, 35, 0.232, 0.307); }},
      {"rushton", true, rushton},
      {"propeller", true, propeller}};
  for (const auto& [angle, lift, drag] :
       {std::tuple(0.0, 0.0, 0.00809), {4.04, 0.4316, 0.00823}, {10.12, 1.0707, 0.01201}}) {
    all.push_back(
        {fmt::format("naca0012-{:.0f}", angle), true, [=, angle = angle, lift = lift, drag = drag](Executor& executor) {
           return naca0012(executor, angle, lift, drag);
         }});
  }
  return all;
}

}  // namespace dynascope::fluid
