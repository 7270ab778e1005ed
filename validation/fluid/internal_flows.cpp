// Flows through inlets and outlets, with every numerical setting left as it is by default.
#include <fmt/format.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "validation/fluid/cases.h"

namespace dynascope::fluid {
namespace {

// A tube that lies along no axis or diagonal of the grid, at a Reynolds number of 50.
std::vector<Check> tilted_poiseuille(Executor& executor, bool is_by_pressure) {
  using std::numbers::pi;
  constexpr double kSpeed = 0.025;
  // The tube has 48 sides. The friction of that differs from a circle's of the same area by under 0.01%.
  const double area = 24 * std::sin(pi / 24) * 0.01 * 0.01;
  const double drop = 8 * pi * 0.01 * 0.08 * kSpeed / area;
  Run run(executor, parse_scene(fmt::format(R"(
    simulation = "fluid"
    parameters = {{ viscosity = 1e-5, density = 1000 }}
    [objects]
    pipe = {{ role = "vessel", shape = "tube", size = [0.02, 0.02, 0.08], pitch = 35, yaw = 20 }}
    feed = {{ role = "inlet", opening = [0, 0, -1], {} = {} }}
    drain = {{ role = "outlet" }})",
                                            is_by_pressure ? "pressure" : "speed", is_by_pressure ? drop : kSpeed),
                                "pipe.toml"));
  run.advance_to(run.scene().end);
  return {{"pressure drop", run.metric("mean_pressure_drop"), drop, 0.01 * drop},
          {"flow rate", run.metric("drain_mean_flow_rate"), kSpeed * area, 0.01 * kSpeed * area},
          {"peak over mean speed", run.metric("max_speed") / kSpeed, 2, 0.02},
          {"outflow over inflow, less 1", run.metric("flow_imbalance"), 0, 1e-3}};
}

// Erturk, Comput. Fluids 37 (2008). The step is 1 high, and stands at x = 0 behind an inlet channel of that height.
std::vector<Check> backward_step(Executor& executor, double reynolds, double reattachment) {
  Run run(executor, parse_scene(fmt::format(R"(
    simulation = "fluid"
    parameters = {{ dimensions = 2, size = [35, 2, 1], origin = [-5, 0, 0], reynolds = {} }}
    [objects]
    step = {{ role = "wall", shape = "box", size = [6, 2, 1], at = [-3, 0, 0] }}
    feed = {{ role = "inlet", face = "-x", speed = 1 }}
    drain = {{ role = "outlet", face = "+x" }})",
                                            reynolds),
                                "step.toml"));
  run.advance_to(run.scene().end);
  const FieldView view = run.simulation().field("velocity");
  const int row = view.grid.points.x;
  const std::vector<Float3> lowest =
      downloaded(executor, reinterpret_cast<const Float3*>(view.samples.values), Index{2} * row);
  // The wall's shear, but for a factor, from the parabola through the two lowest cells.
  const auto shear = [&](int x) { return 9.0 * lowest[x].x - lowest[row + x].x; };
  double found = kUndefined;
  for (int x = 1; x < row && !run.fault(); ++x) {
    if (shear(x - 1) < 0 && shear(x) >= 0)
      found = view.grid.origin.x + view.grid.spacing * (x - shear(x) / (shear(x) - shear(x - 1)));
  }
  return {{"reattachment, in steps", found, reattachment, 0.03 * reattachment},
          {"outflow over inflow, less 1", run.metric("flow_imbalance"), 0, 1e-3}};
}

}  // namespace

std::vector<Validation> internal_flows() {
  std::vector<Validation> all = {
      {"tilted-pipe", false, [](Executor& executor) { return tilted_poiseuille(executor, false); }},
      {"tilted-pipe-by-pressure", true, [](Executor& executor) { return tilted_poiseuille(executor, true); }}};
  for (int reynolds = 100; const double reattachment : {2.922, 4.982, 6.761, 8.237, 9.420, 10.349}) {
    all.push_back({fmt::format("backward-step-re{}", reynolds), reynolds > 100,
                   [=](Executor& executor) { return backward_step(executor, reynolds, reattachment); }});
    reynolds += 100;
  }
  return all;
}

}  // namespace dynascope::fluid
