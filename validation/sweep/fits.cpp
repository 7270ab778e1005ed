// Fits that must find parameters which are known.
#include "sim/scene/registry.h"
#include "sim/sweep/search.h"
#include "sim/sweep/worker_pool.h"
#include "validation/validation.h"

namespace dynascope::sweep {
namespace {

constexpr const char* kTextbook = "angiogenesis/anderson-chaplain";

Case fitted(Backend backend, const Plan& plan) {
  WorkerPool workers(backend);
  Outcomes outcomes;
  Search search(plan);
  do {
    workers.run(plan, search.cases(), {[&](const Outcome& outcome) { outcomes[outcome.given.number] = outcome; }});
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
  WorkerPool(executor.backend()).run(known, known.cases(), {[&](const Outcome& outcome) {
                                       angle.value += outcome.measure(angle.metric) / 4;
                                     }});
  scene.seed = 1;
  const Case best = fitted(
      executor.backend(),
      {scene,
       {.vary = {"grain.friction=0.05:0.8"}, .seeds = 2, .targets = {angle}, .population = 6, .generations = 4}});
  return {{"friction", as_number(best.values[0].second), kFriction, 0.08}};
}

}  // namespace

std::vector<Validation> validations() {
  return {{"fit-taxis", false, fit_taxis}, {"fit-friction", true, fit_friction}};
}

}  // namespace dynascope::sweep
