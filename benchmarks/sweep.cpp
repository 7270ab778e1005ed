#include "benchmarks/benchmark.h"
#include "benchmarks/timing.h"
#include "kernels/core/error.h"
#include "sim/scene/registry.h"
#include "sim/sweep/worker_pool.h"

namespace dynascope::sweep {
namespace {

constexpr const char* kTextbook = "angiogenesis/anderson-chaplain";

struct Timed {
  double seconds;
  double steps = 0;
  Outcomes outcomes;
};

// From before the first thread starts until the last case has its metrics and its hash.
Timed timed(Backend backend, int jobs, const Plan& plan, const std::vector<Case>& cases) {
  Timed result{};
  result.seconds = seconds_taken([&] {
    WorkerPool(backend, jobs).run(plan, cases, {[&](const Outcome& outcome) {
                                    result.outcomes[outcome.given.number] = outcome;
                                  }});
  });
  for (const auto& [number, outcome] : result.outcomes) {
    if (outcome.status != "done")
      throw ResourceError("a case of the benchmark " + outcome.status + ": " + outcome.message);
    result.steps += static_cast<double>(outcome.steps);
  }
  return result;
}

// The whole sweep, and every few cases of it one after another, which must end with the same bits.
std::pair<Timed, Timed> together_and_alone(Backend backend, const Plan& plan, Index every) {
  std::vector<Case> some = plan.cases();
  std::erase_if(some, [&](const Case& one) { return one.number % every != 0; });
  const Timed alone = timed(backend, 1, plan, some);
  std::vector<Timed> runs(backend == Backend::Cuda ? 3 : 1);
  for (Timed& each : runs) each = timed(backend, 0, plan, plan.cases());
  std::ranges::sort(runs, {}, &Timed::seconds);
  for (const auto& [number, outcome] : alone.outcomes) {
    if (outcome.state_hash != runs[0].outcomes.at(number).state_hash)
      throw ResourceError("a case of the benchmark differs from itself run alone");
  }
  return {runs[runs.size() / 2], alone};
}

std::vector<Measurement> many_sprouts(Executor& executor) {
  Scene scene = preset_with(kTextbook, {{"model", "hybrid"}, {"dimensions", Index{2}}, {"resolution", Index{201}}});
  scene.end = {.time = 30};
  const Plan plan(scene, {.vary = {"chemotaxis=0.2:0.6:11", "haptotaxis=0:0.4:11"}, .seeds = 10});
  const auto [all, alone] = together_and_alone(executor.backend(), plan, 53);
  std::vector<Measurement> rows = {
      {"time", all.seconds, "s"},
      {"ratio to one case after another", all.steps / all.seconds / (alone.steps / alone.seconds), ""}};
  if (executor.on_gpu()) rows.push_back({"time on the CPU", timed(Backend::Cpu, 0, plan, plan.cases()).seconds, "s"});
  return rows;
}

// For Pearson's 200,000 steps, by Euler's scheme as he took them. Then for as long a time with the steps' error
// controlled.
std::vector<Measurement> many_patterns(Executor& executor) {
  constexpr double kCells = 128 * 128;
  const Request request{.vary = {"F=0.01:0.07:16", "k=0.045:0.066:16"}};
  Scene scene = preset_with("reaction/gray-scott", {{"resolution", Index{128}}, {"size", Double3{128, 128, 128}}});
  scene.end = {.time = 170'000};
  const Plan controlled(scene, request);
  scene.parameters.set("scheme", "euler");
  scene.parameters.set("accuracy", 0.5);
  scene.end = {.steps = 200'000};
  const auto [all, alone] = together_and_alone(executor.backend(), {scene, request}, 37);
  return {{"rate in all", kCells * all.steps / all.seconds / 1e9, "G updates/s"},
          {"time", all.seconds, "s"},
          {"ratio to one case after another", all.steps / all.seconds / (alone.steps / alone.seconds), ""},
          {"time to t = 170,000 with scheme = auto",
           timed(executor.backend(), 0, controlled, controlled.cases()).seconds, "s"}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {{"angiogenesis-1210", many_sprouts}, {"gray-scott-256", many_patterns, true}};
}

}  // namespace dynascope::sweep
