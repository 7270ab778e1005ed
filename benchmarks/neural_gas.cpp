#include <fmt/format.h>

#include "benchmarks/benchmark.h"
#include "benchmarks/timing.h"
#include "kernels/neural_gas/units.h"
#include "sim/models/neural_gas/neural_gas.h"
#include "sim/scene/registry.h"

namespace dynascope::neural_gas {
namespace {

Scene knot(Index units, Index points, Changes changes = {}) {
  changes.insert(changes.end(), {{"units", units}, {"points", points}});
  return scene_with("neural-gas", changes);
}

// An insertion every 190 signals brings it to its size just before the end.
Scene from_ten_million_signals() {
  return knot(50'000, 1'000'000, {{"signals", Index{10'000'000}}, {"insert_every", 190.0}});
}

// From making the cloud to the last step; and then the surface, the clusters and the error over every point.
std::vector<Measurement> whole_run(Executor& executor, const Scene& scene, int repeats) {
  std::vector<double> times(repeats);
  std::optional<Run> run;
  for (double& time : times) {
    run.reset();
    time = seconds_taken([&] {
      run.emplace(executor, scene);
      run->advance_to({.finished = true});
    });
  }
  const auto cloud = static_cast<double>(sizeof(Point)) * scene.parameters.integer("points");
  const auto bytes = [&] {
    return (static_cast<double>(executor.allocated_bytes()) - cloud) / scene.parameters.integer("units");
  };
  const double learning = bytes();
  const double meshing = seconds_taken([&] { run->simulation().metrics(); });
  return {{"whole run", median(times), "s"},
          {"rate", run->metric("signals") / median(times) / 1e6, "M signals/s"},
          {"signals", run->metric("signals") / 1e6, "M"},
          {"units", run->metric("units"), ""},
          {"memory beyond the cloud", learning, "bytes/unit"},
          {"surface and metrics", meshing, "s"},
          {"memory with those", bytes(), "bytes/unit"}};
}

std::vector<Measurement> steady(Executor& executor, const std::string& shape, Index units) {
  Run run(executor, knot(units, 20 * units, {{"shape", shape}}));
  run.advance_to({.finished = true});
  const double before = run.metric("signals");
  run.advance(1);
  const double each_step = run.metric("signals") - before;
  return {{"rate", sustained_step_rate(run, 5) * each_step / 1e6, "M signals/s"}};
}

// A knot that turns and bends. Each frame is made and sorted inside the timing.
std::vector<Measurement> tracking(Executor& executor) {
  constexpr Index kSteps = 16;
  constexpr Index kFrames = 240;
  const Changes motion = {
      {"frames", Index{10'000}}, {"turn", 1.0}, {"wobble", 0.1}, {"utility", true}, {"frame_steps", kSteps}};
  Run run(executor, knot(20'000, 300'000, motion));
  while (run.metric("frame") == 0) run.advance(1);
  run.advance(kSteps - 1);
  double seconds = 0;
  double worst = 0;
  for (int part = 0; part < 8; ++part) {
    seconds += seconds_taken([&] { run.advance(kSteps * kFrames / 8); });
    // The same frame, learned from nothing until it has settled.
    Scene still = knot(20'000, 0, {{"shape", "file"}});
    std::string text;
    for (const Double3& p : run.simulation().features("cloud").points)
      text += fmt::format("{:.7f} {:.7f} {:.7f}\n", p.x, p.y, p.z);
    still.input = Input{"frame.xyz", "", std::make_shared<const std::string>(std::move(text))};
    Run settled(executor, still);
    settled.advance_to({.finished = true});
    worst = std::max(worst, run.metric("quantisation_error") / settled.metric("quantisation_error"));
  }
  const double with_surfaces = seconds_taken([&] {
    for (int frame = 0; frame < 30; ++frame) {
      run.advance(kSteps);
      run.simulation().surface("network");
    }
    executor.wait();
  });
  return {{"rate", kFrames / seconds, "frames/s"},
          {"with a surface for each", 30 / with_surfaces, "frames/s"},
          {"error over a settled network's, at worst", worst, ""}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {{"grow-50k", [](Executor& executor) { return whole_run(executor, from_ten_million_signals(), 5); }},
          {"grow-50k-cpu",
           [](Executor& /*chosen*/) {
             Executor cpu(Backend::Cpu, 2);
             return whole_run(cpu, from_ten_million_signals(), 3);
           }},
          {"steady-100k", [](Executor& executor) { return steady(executor, "knot", 100'000); }, true},
          {"steady-100k-uneven", [](Executor& executor) { return steady(executor, "uneven", 100'000); }, true},
          {"steady-100k-solid", [](Executor& executor) { return steady(executor, "dimensions", 100'000); }, true},
          {"grow-1m", [](Executor& executor) { return whole_run(executor, knot(1'000'000, 20'000'000), 3); }, true},
          {"tracking", tracking, true}};
}

}  // namespace dynascope::neural_gas
