#include "sim/sweep/evidence.h"

#include "kernels/core/error.h"
#include "sim/core/registry.h"
#include "sim/core/timing.h"
#include "sim/sweep/crew.h"
#include "sim/sweep/search.h"

namespace dynascope::sweep {
namespace {

constexpr const char* kTextbook = "angiogenesis/anderson-chaplain";

Case fitted(Backend backend, const Plan& plan) {
  Crew crew(backend);
  Outcomes outcomes;
  Search search(plan);
  do {
    crew.run(plan, search.cases(), {[&](const Outcome& outcome) { outcomes[outcome.given.number] = outcome; }});
  } while (search.take(outcomes));
  return search.best();
}

// The curve is the model's own, to three digits as if it had been measured.
std::vector<Check> fit_taxis(Executor& executor) {
  const Scene scene = preset_with(kTextbook, {{"resolution", Index{32}}, {"chemotaxis", 0.46}, {"haptotaxis", 0.27}});
  Target depth{"mean_depth"};
  Run run(executor, scene);
  for (int day = 1; day <= 12; ++day) {
    run.advance_to({.time = day});
    depth.curve.emplace_back(day, std::round(1000 * run.metric(depth.metric)) / 1000);
  }
  const Case best =
      fitted(executor.backend(), {preset_with(kTextbook, {{"resolution", Index{32}}}),
                                  {.vary = {"chemotaxis=0.1:1", "haptotaxis=0:0.6"}, .targets = {depth}}});
  return {{"chemotaxis", as_number(best.values[0].second), 0.46, 0.01},
          {"haptotaxis", as_number(best.values[1].second), 0.27, 0.01}};
}

// The heap that is aimed at has other seeds than those of the search, so its grains fall otherwise.
std::vector<Check> fit_friction(Executor& executor) {
  constexpr double kFriction = 0.25;
  Scene scene = load_preset("granular/heap");
  scene.set_quality("low");
  scene.seed = 100;
  Target angle{"repose_angle"};
  const Plan known(scene, {.vary = {"grain.friction=" + std::to_string(kFriction)}, .seeds = 4});
  Crew(executor.backend()).run(known, known.cases(), {[&](const Outcome& outcome) {
                                 angle.value += outcome.measure(angle.metric) / 4;
                               }});
  scene.seed = 1;
  const Case best = fitted(
      executor.backend(),
      {scene,
       {.vary = {"grain.friction=0.05:0.8"}, .seeds = 2, .targets = {angle}, .population = 6, .generations = 4}});
  return {{"friction", as_number(best.values[0].second), kFriction, 0.08}};
}

struct Timed {
  double seconds;
  double steps = 0;
  Outcomes outcomes;
};

// From before the first thread starts until the last case has its metrics and its hash.
Timed timed(Backend backend, int jobs, const Plan& plan, const std::vector<Case>& cases) {
  Timed result{};
  result.seconds = seconds_taken([&] {
    Crew(backend, jobs).run(plan, cases, {[&](const Outcome& outcome) {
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

std::vector<Validation> validations() {
  return {{"fit-taxis", false, fit_taxis}, {"fit-friction", true, fit_friction}};
}

std::vector<Benchmark> benchmarks() {
  return {{"angiogenesis-1210", many_sprouts}, {"gray-scott-256", many_patterns, true}};
}

}  // namespace dynascope::sweep
