#include <fmt/format.h>

#include "benchmarks/benchmark.h"
#include "benchmarks/peer.h"
#include "benchmarks/timing.h"
#include "sim/base/text.h"
#include "sim/models/reaction/reaction.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::reaction {
namespace {

// One step reads and writes two floats.
constexpr double kBytesMovedPerUpdate = 16;

// Seeds everywhere, so that the data are those of a pattern and not of an empty dish.
constexpr const char* kGrayScott = R"(du/dt = Du*lap(u) - u*v^2 + F*(1 - u)
dv/dt = Dv*lap(v) + u*v^2 - (F + k)*v
v(0) = 0.25*(noise(x/8, y/8, z/8) < 0.3) + 0.01*noise()
u(0) = 1 - 2*v
F = 0.037; k = 0.06; Du = 0.12; Dv = 0.06)";

Scene square(Index dimensions, Index side, const std::string& equations,
             std::vector<std::pair<std::string, Value>> more = {}) {
  const auto length = static_cast<double>(side);
  more.insert(more.begin(), {{"equations", equations},
                             {"dimensions", dimensions},
                             {"resolution", side},
                             {"size", Double3{length, length, length}}});
  return scene_with("reaction", more);
}

double updates_per_second(Run& run) {
  // Past the first steps, in which the state is reviewed often.
  run.advance(2 * Run::kCheckEvery);
  return std::pow(run.settings().integer("resolution"), run.settings().integer("dimensions")) *
         sustained_step_rate(run);
}

// From a new equation's text to the end of its first pass.
double seconds_to_new_equation(Run& run) {
  static int edits = 0;
  std::string text = kGrayScott;
  // No earlier edit has had this form, so nothing compiled can be used again.
  for (int i = ++edits; i > 0; i /= 2) text.insert(text.find('\n'), i % 2 == 0 ? " - 1e-4*v" : " + 1e-4*u");
  return seconds_taken([&] {
    run.edit("equations", text);
    run.advance(8);
    run.executor().wait();
  });
}

std::vector<Measurement> gray_scott(Executor& executor, Index dimensions, Index side) {
  const double cap = copy_bandwidth(executor) / kBytesMovedPerUpdate;
  const double cells = std::pow(side, dimensions);
  std::vector<Measurement> rows;
  double built_in = 0;
  {
    Run run(executor, square(dimensions, side, kGrayScott, {{"time_step", 1.0}}));
    built_in = updates_per_second(run);
    rows = {{"built in", built_in / 1e9, "G updates/s"},
            {"one-step bandwidth cap", cap / 1e9, "G updates/s"},
            {"built in, over that cap", built_in / cap, "times"},
            {"memory", static_cast<double>(executor.allocated_bytes()) / cells, "bytes/cell"}};
    rows.push_back({"from a new equation to running", seconds_to_new_equation(run), "s"});
  }
  Run run(executor, square(dimensions, side, kGrayScott, {{"time_step", 1.0}, {"evaluator", "typed"}}));
  const double typed = updates_per_second(run);
  rows.insert(rows.end(), {{"typed", typed / 1e9, "G updates/s"},
                           {"typed, over that cap", typed / cap, "times"},
                           {"typed, as a share of built in", 100 * typed / built_in, "%"}});
  if (!executor.on_gpu()) return rows;
  if (const auto peer = run_peer("gray_scott_jax.py", {std::to_string(dimensions), std::to_string(side)})) {
    rows.insert(rows.end(), {{"JAX", *peer / 1e9, "G updates/s"}, {"built in, over JAX", built_in / *peer, "times"}});
  }
  return rows;
}

// Subdiffusive Fisher fronts from many seeds.
Scene fractional_scene(Index side, const char* history, const char* precision) {
  return square(2, side, "du/dt = lap(u) + 0.2*u*(1 - u); u(0) = noise(x/8, y/8) < 0.05",
                {{"order", 0.6}, {"time_step", 0.01}, {"history", history}, {"precision", precision}});
}

std::vector<double> final_state(Executor& executor, const Scene& scene, Index steps) {
  Run run(executor, scene);
  run.prepare_until({.steps = steps});
  run.advance(steps);
  return fetch_values(executor, run.simulation().field("u"));
}

std::vector<Measurement> fractional(Executor& executor) {
  constexpr Index kSteps = 100'000;
  std::vector<Measurement> rows;
  const std::vector<double> full = final_state(executor, fractional_scene(64, "full", "fp64"), kSteps / 5);
  for (const std::string precision : {"fp32", "fp64"}) {
    std::optional<Run> run;
    const double seconds = seconds_taken([&] {
      run.emplace(executor, fractional_scene(1024, "fast", precision.c_str()));
      run->advance(kSteps);
      executor.wait();
    });
    rows.insert(rows.end(), {{precision + ", 100,000 steps", run->check_health() ? seconds : kUndefined, "s"},
                             {precision + ", memory", static_cast<double>(executor.allocated_bytes()) / 1e9, "GB"}});
    const std::vector<double> fast = final_state(executor, fractional_scene(64, "fast", precision.c_str()), kSteps / 5);
    double gap = 0;
    for (std::size_t i = 0; i < full.size(); ++i) gap = strict_max(gap, std::abs(fast[i] - full[i]));
    rows.push_back({precision + ", gap to full history at 64^2", gap, ""});
  }
  return rows;
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {
      {"gray-scott-8192", [](Executor& executor) { return gray_scott(executor, 2, 8192); }, true},
      {"gray-scott-512-3d", [](Executor& executor) { return gray_scott(executor, 3, 512); }, true},
      {"gray-scott-4096-cpu",
       [](Executor& /*chosen*/) {
         Executor cpu(Backend::Cpu);
         return gray_scott(cpu, 2, 4096);
       }},
      {"fractional-1024", fractional, true},
  };
}

}  // namespace dynascope::reaction
