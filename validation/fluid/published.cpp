#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/references.h"
#include "sim/scene/registry.h"
#include "validation/fluid/cases.h"
#include "validation/validation.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;
using Checks = std::vector<Check>;

// `margin` widens the interval by that part of its ends.
Check within(const std::string& name, double value, Interval interval, double margin = 0) {
  const Interval wide{interval.low * (1 - margin), interval.high * (1 + margin)};
  return {name, value, wide.middle(), (wide.high - wide.low) / 2};
}

Check near(const std::string& name, double value, double reference, double part) {
  return {name, value, reference, part * reference};
}

// A metric at `count` even moments up to `end`. Not a number once the run has diverged.
std::vector<double> sampled(Run& run, const std::string& metric, double end, int count) {
  const double start = run.clock().time();
  std::vector<double> values;
  for (int i = 1; i <= count; ++i) {
    run.advance_to({.time = start + (end - start) * i / count});
    values.push_back(run.fault() ? kUndefined : run.metric(metric));
  }
  return values;
}

double peak(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), -HUGE_VAL, strict_max);
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The finest cells are those of `resolution` on one level.
Scene with_levels(Scene scene, Index resolution, Index levels, const std::string& storage) {
  scene.parameters.set("resolution", resolution >> (levels - 1));
  scene.parameters.set("levels", levels);
  scene.parameters.set("storage", storage);
  return scene;
}

Checks with_cost(Checks checks, const Scene& scene) {
  const Arrangement made = arrange({scene.parameters, scene.parameters, scene.seed, scene.input, scene.files});
  if (made.domain.levels > 1)
    checks.push_back({"share of the cell updates",
                      updates_per_step(made.blocks) / static_cast<double>(cell_count(made.domain.grid.cells)), 0, 0.1});
  return checks;
}

Checks steady_cylinder(Executor& executor, const std::string& storage, Index levels) {
  const Scene scene =
      with_levels(preset_with("fluid/cylinder", {{"speed", 0.2}, {"smoke.nozzles", Index{0}}}), 880, levels, storage);
  Run run(executor, scene);
  run.advance_to({.time = 20});
  return with_cost({within("drag coefficient", run.metric("mean_drag_coefficient"), kSteadyCylinder.drag),
                    within("lift coefficient", run.metric("mean_lift_coefficient"), kSteadyCylinder.lift, 0.02)},
                   scene);
}

// The same with 20 cells across, which is quick. The method is of second order, so it gets four times the half-width of
// the published interval.
Checks coarse_cylinder(Executor& executor, const std::string& storage) {
  Run run(executor,
          preset_with("fluid/cylinder",
                      {{"resolution", Index{440}}, {"speed", 0.2}, {"smoke.nozzles", Index{0}}, {"storage", storage}}));
  run.advance_to({.time = 20});
  const Interval& drag = kSteadyCylinder.drag;
  return {{"drag coefficient", run.metric("mean_drag_coefficient"), drag.middle(), 2 * (drag.high - drag.low)}};
}

// Both resolutions fit the channel's height with whole cells of the coarsest level.
Checks shedding_cylinder(Executor& executor, const std::string& storage, Index levels) {
  const Scene scene = with_levels(preset_with("fluid/cylinder", {{"lattice_speed", 0.05}, {"smoke.nozzles", Index{0}}}),
                                  levels == 1 ? 1320 : 1288, levels, storage);
  Run run(executor, scene);
  run.advance_to({.time = 9});
  const double drag = peak(sampled(run, "drag_coefficient", 9.35, 140));
  const double lift = peak(sampled(run, "lift_coefficient", 9.7, 140));
  return with_cost({within("peak drag coefficient", drag, kSheddingCylinder.drag),
                    within("peak lift coefficient", lift, kSheddingCylinder.lift, 0.02),
                    within("Strouhal number", run.metric("strouhal"), kSheddingStrouhal)},
                   scene);
}

Checks duct_cylinder(Executor& executor, const std::string& storage) {
  Run run(executor, preset_with("fluid/cylinder", {{"dimensions", Index{3}},
                                                   {"size", Double3{2.5, 0.41, 0.41}},
                                                   {"resolution", Index{500}},
                                                   {"speed", 0.2},
                                                   {"smoke.nozzles", Index{0}},
                                                   {"body.up", "+y"},
                                                   {"body.spans", "y"},
                                                   {"body.position", Double3{0.2, 0.5, 0.2 / 0.41}},
                                                   {"storage", storage}}));
  run.advance_to({.time = 12});
  return {within("drag coefficient", run.metric("mean_drag_coefficient"), kDuctCylinder.drag),
          within("lift coefficient", run.metric("mean_lift_coefficient"), kDuctCylinder.lift, 0.02)};
}

Checks sphere(Executor& executor, const std::string& storage, Index levels) {
  const Scene scene = with_levels(
      preset_with("fluid/sphere",
                  {{"reynolds", 100.0}, {"size", Double3{20, 14, 14}}, {"body.position", Double3{0.4, 0.5, 0.5}}}),
      400, levels, storage);
  Run run(executor, scene);
  run.advance_to({.time = 24});
  return with_cost({near("drag coefficient", run.metric("mean_drag_coefficient"), kSphereDrag[2][1], 0.03)}, scene);
}

Checks vortex(Executor& executor, const std::string& storage) {
  Run run(executor, preset_with("fluid/taylor-green", {{"resolution", Index{256}}, {"storage", storage}}));
  run.advance_to({.time = 7.5});
  return {near("peak dissipation", peak(sampled(run, "dissipation", 10, 25)), kVortexPeakDissipation, 0.03)};
}

Checks heated_cavity(Executor& executor, const std::string& storage, int row, Index cells, double seconds) {
  const auto [rayleigh, nusselt] = kCavityNusselt[row];
  Run run(executor, preset_with("fluid/heated-cavity",
                                {{"heat.rayleigh", rayleigh}, {"resolution", cells}, {"storage", storage}}));
  run.advance_to({.time = seconds});
  return {near(fmt::format("Nusselt number at Ra {:.0e}", rayleigh), mean(sampled(run, "nusselt", 1.1 * seconds, 50)),
               nusselt, 0.01)};
}

// The growth rate of one pair of rolls, just below and just above the onset, is zero in between.
Checks onset(Executor& executor, const std::string& storage, const std::string& faces, double width, double published) {
  const auto growth = [&](double rayleigh) {
    constexpr double kHigh = 32;
    Run run(executor, preset_with("fluid/rayleigh-benard", {{"size", Double3{width, 1, 1}},
                                                            {"resolution", Index{std::lround(kHigh * width)}},
                                                            {"boundary.y", faces},
                                                            {"heat.rayleigh", rayleigh},
                                                            {"heat.disturbance", 0.01},
                                                            {"lattice_speed", 0.08},
                                                            {"smagorinsky", 0.0},
                                                            {"collision", "trt"},
                                                            {"storage", storage}}));
    // The free fall takes a second, so this is the time that heat takes to cross.
    const double conduction = std::sqrt(rayleigh * run.settings().number("prandtl"));
    run.advance_to({.time = 0.5 * conduction});
    const double before = mean(sampled(run, "nusselt", 0.75 * conduction, 50)) - 1;
    return std::log((mean(sampled(run, "nusselt", conduction, 50)) - 1) / before);
  };
  const double below = growth(0.97 * published);
  const double above = growth(1.03 * published);
  return {near("critical Rayleigh number", published * (0.97 + 0.06 * below / (below - above)), published, 0.01)};
}

// Zick and Homsy, J. Fluid Mech. 115 (1982): the drag on each sphere of a simple cubic array, over Stokes's.
Checks sphere_array(Executor& executor, const std::string& storage, Index cells, double fraction, double published) {
  const double radius = std::min(std::cbrt(fraction * 3 / (4 * pi)), 0.5);
  const double permeability = 1 / (6 * pi * radius * published);
  Checks checks;
  for (const double relaxation_time : {0.65, 0.9, 1.4}) {
    // With a side and a viscosity of 1, this makes the sphere's Reynolds number about 0.5.
    const double speed = 0.25 / radius;
    const double push = std::min(speed / permeability, 100.0);
    Run run(executor, preset_with("fluid/cavity",
                                  {{"dimensions", Index{3}},
                                   {"resolution", cells},
                                   {"boundary.x", "periodic"},
                                   {"boundary.y", "periodic"},
                                   {"boundary.z", "periodic"},
                                   {"body.shape", "sphere"},
                                   {"body.length", 2 * radius},
                                   {"body.position", Double3{0.5, 0.5, 0.5}},
                                   {"reynolds", 0.0},
                                   {"viscosity", 1.0},
                                   {"speed", speed},
                                   {"lattice_speed", speed * (relaxation_time - 0.5) / 3 / static_cast<double>(cells)},
                                   {"acceleration", push},
                                   {"storage", storage}}));
    const double settled = 8 * (permeability / (1 - fraction) + 0.004);
    run.advance_to({.time = settled});
    const double in_fluid = mean(sampled(run, "mean_velocity", 1.1 * settled, 20));
    const std::vector<double> solid = fetch_values(executor, run.simulation().field("solid"));
    checks.push_back(
        near(fmt::format("drag factor at solid fraction {}, relaxation time {}", fraction, relaxation_time),
             push / (6 * pi * radius * in_fluid * (1 - mean(solid))), published, 0.02));
  }
  return checks;
}

Checks joined(const std::vector<Checks>& parts) {
  Checks all;
  for (const Checks& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace

std::vector<Validation> refined_cases() {
  const auto refined = [](auto run) { return [run](Executor& executor) { return run(executor, "auto", 3); }; };
  return {{"cylinder-2d1-refined", false, refined(steady_cylinder)},
          {"cylinder-2d2-refined", true, refined(shedding_cylinder)},
          {"sphere-re100-refined", true, refined(sphere)}};
}

std::vector<StorageCase> published_cases() {
  using enum StorageCase::Quick;
  using Name = const std::string&;
  const auto uniform = [](auto run) {
    return [run](Executor& executor, Name storage) { return run(executor, storage, 1); };
  };
  return {
      {"cylinder-coarse", Fp32, coarse_cylinder},
      {"cylinder-2d1", None, uniform(steady_cylinder)},
      {"cylinder-2d2", None, uniform(shedding_cylinder)},
      {"cylinder-3d1z", None, duct_cylinder},
      {"sphere-re100", None, uniform(sphere)},
      {"taylor-green", None, vortex},
      {"heated-cavity-slow", Fp32,
       [](Executor& executor, Name storage) {
         return joined({heated_cavity(executor, storage, 0, 48, 20), heated_cavity(executor, storage, 1, 64, 40)});
       }},
      {"heated-cavity-fast", None,
       [](Executor& executor, Name storage) {
         return joined({heated_cavity(executor, storage, 2, 128, 70), heated_cavity(executor, storage, 3, 256, 120)});
       }},
      {"onset-walls", Fp32,
       [](Executor& executor, Name storage) { return onset(executor, storage, "wall", 2, kOnsetBetweenWalls); }},
      {"onset-slip", Fp32,
       [](Executor& executor, Name storage) {
         return onset(executor, storage, "slip", 90.0 / 32, kOnsetBetweenSlipFaces);
       }},
      {"zick-homsy-coarse", Fp32,
       [](Executor& executor, Name storage) { return sphere_array(executor, storage, 28, 0.216, 7.442); }},
      {"zick-homsy-fine", None,
       [](Executor& executor, Name storage) {
         return joined(
             {sphere_array(executor, storage, 56, 0.027, 2.008), sphere_array(executor, storage, 56, 0.125, 4.292),
              sphere_array(executor, storage, 56, 0.343, 15.4), sphere_array(executor, storage, 56, 0.5236, 42.1)});
       }},
  };
}

}  // namespace dynascope::fluid
