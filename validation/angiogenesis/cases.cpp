// The reference values were computed from the model's statement by an independent program: the continuum ones with
// central fluxes on 384^2 cells, the discrete ones over hundreds of runs with tips moved one after another. Their
// times are in the model's unit.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/distributions/hypergeometric.hpp>
#include <numeric>

#include "sim/engine/run.h"
#include "sim/models/angiogenesis/angiogenesis.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::angiogenesis {
namespace {

constexpr const char* kTextbook = "angiogenesis/anderson-chaplain";

Moment at(double model_time) { return {.time = model_time * kTimeUnit}; }
double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<float> fetch(Run& run, const std::string& name) {
  const FieldView view = run.simulation().field(name);
  std::vector<float> values(cell_count(view.grid.points));
  run.executor().download(values.data(), view.samples.values, values.size() * sizeof(float));
  return values;
}

struct TableRow {
  const char* shape;
  double saturation;
  double haptotaxis;
  std::vector<double> depths;  // at t = 1, 2, 3, 5, 10, 20
  double half_arrival;         // undefined where half the cells have not arrived by t = 20
};

std::vector<Check> continuum(Executor& executor, const TableRow& row) {
  constexpr std::array kTimes = {1, 2, 3, 5, 10, 20};
  Run run(executor, preset_with(kTextbook, {{"resolution", Index{256}},
                                            {"tumour.shape", row.shape},
                                            {"saturation", row.saturation},
                                            {"haptotaxis", row.haptotaxis}}));
  std::vector<Check> checks;
  for (std::size_t i = 0; i < row.depths.size(); ++i) {
    run.advance_to(at(kTimes[i]));
    checks.push_back({fmt::format("mean x at t = {}", kTimes[i]), run.metric("mean_depth"), row.depths[i], 0.01});
  }
  const double arrival = run.metric("arrival_time") / kTimeUnit;
  if (std::isnan(row.half_arrival)) {
    checks.push_back({"half have arrived by t = 20 (1 for yes)", std::isnan(arrival) ? 0.0 : 1.0, 0, 0});
  } else {
    checks.push_back({"t50", arrival, row.half_arrival, 0.02 * row.half_arrival});
  }
  return checks;
}

std::vector<Check> invariants(Executor& executor, Index dimensions) {
  Run run(executor, preset_with(kTextbook, {{"dimensions", dimensions},
                                            {"resolution", Index{dimensions == 2 ? 200 : 64}},
                                            {"tumour.shape", "round"}}));
  const double total = run.metric("mean_density");
  double min_density = 0;
  double largest_rise = 0;
  double largest_retreat = 0;
  for (int time = 1; time <= 10; ++time) {
    const std::vector<float> old_factor = fetch(run, "growth_factor");
    const std::vector<float> old_matrix = fetch(run, "fibronectin");
    run.advance_to(at(time));
    const std::vector<float> factor = fetch(run, "growth_factor");
    const std::vector<float> matrix = fetch(run, "fibronectin");
    for (const float density : fetch(run, "cell_density")) min_density = strict_min(min_density, density);
    for (std::size_t i = 0; i < factor.size(); ++i) {
      largest_rise = strict_max(largest_rise, factor[i] - old_factor[i]);
      largest_retreat = strict_max(largest_retreat, std::abs(matrix[i] - 0.5) - std::abs(old_matrix[i] - 0.5));
    }
  }
  return {{"total cells, end over start", run.metric("mean_density") / total, 1, 1e-5},
          {"lowest density below 0", min_density, 0, 0},
          {"largest rise of growth factor", largest_rise, 0, 0},
          {"largest move of fibronectin away from 0.5", largest_retreat, 0, 0}};
}

struct Ensemble {
  std::vector<double> arrivals;  // of the runs that arrived
  std::vector<double> depths;
  std::vector<double> branchings;
  std::vector<double> fusions;
  std::array<double, 5> nodes{};  // the mean count in each fifth of x
};

Ensemble ensemble(Executor& executor, Index dimensions, double haptotaxis, bool all_rules, int runs) {
  Scene scene = preset_with(kTextbook, {{"model", "hybrid"},
                                        {"dimensions", dimensions},
                                        {"resolution", Index{201}},
                                        {"haptotaxis", haptotaxis},
                                        {"branching", all_rules ? 1.0 : 0.0},
                                        {"anastomosis", all_rules}});
  Ensemble result;
  for (scene.seed = 1; std::cmp_less_equal(scene.seed, runs); ++scene.seed) {
    Run run(executor, scene);
    while (!run.reached(at(20)) && run.metric("tips") > 0) run.advance(500, at(20));
    if (const double days = run.metric("arrival_time"); days >= 0) result.arrivals.push_back(days / kTimeUnit);
    result.depths.push_back(run.metric("mean_depth"));
    result.branchings.push_back(run.metric("branchings"));
    result.fusions.push_back(run.metric("fusions"));
    const NetworkView vessels = run.simulation().network("vessels");
    std::vector<Ball> balls(vessels.nodes);
    executor.download(balls.data(), vessels.balls, balls.size() * sizeof(Ball));
    for (const Ball& ball : balls) result.nodes[std::min(std::lround(ball.centre.x / 10) / 40, 4L)] += 1.0 / runs;
  }
  std::ranges::sort(result.arrivals);
  return result;
}

double quantile(const std::vector<double>& sorted, double fraction) {
  return sorted.empty() ? kUndefined : sorted[std::lround(fraction * static_cast<double>(sorted.size() - 1))];
}

// Over 400 runs a median arrival has a standard error of 0.3%, and the outer quantiles 0.6%: they get 2%.
Check arrival(const std::string& name, const Ensemble& runs, double fraction, double reference) {
  return {name, quantile(runs.arrivals, fraction), reference, 0.02 * reference};
}

std::vector<Check> movement(Executor& executor) {
  const Ensemble free = ensemble(executor, 2, 0, false, 400);
  const Ensemble held = ensemble(executor, 2, 0.34, false, 200);
  return {arrival("median arrival", free, 0.5, 2.92),
          arrival("5% arrival", free, 0.05, 2.67),
          arrival("95% arrival", free, 0.95, 3.16),
          {"runs that arrive with haptotaxis", static_cast<double>(held.arrivals.size()), 0, 0},
          {"mean x of tips with haptotaxis", mean(held.depths), 0.73, 0.01}};
}

// Counts depend on the order in which tips move, so the reference allows 20%.
std::vector<Check> all_rules(Executor& executor, Index dimensions, double median_arrival, double branchings,
                             double fusions, std::array<double, 5> nodes) {
  const Ensemble runs = ensemble(executor, dimensions, 0, true, 200);
  std::vector<Check> checks = {arrival("median arrival", runs, 0.5, median_arrival),
                               {"branchings", mean(runs.branchings), branchings, 0.2 * branchings},
                               {"fusions", mean(runs.fusions), fusions, 0.2 * fusions}};
  for (int i = 0; i < 5; ++i)
    checks.push_back({fmt::format("nodes in fifth {}", i + 1), runs.nodes[i], nodes[i], 0.2 * nodes[i]});
  return checks;
}

// The reference counts arrivals in 60 runs. Fisher's exact test, at the 5% level, asks whether ten times as many of
// ours could have the same chance of arriving. For 7 in 60 it refuses a share under 4.8% or over 23%.
std::vector<Check> stalling(Executor& executor, Index dimensions, unsigned arrivals) {
  constexpr unsigned kTheirs = 60;
  constexpr unsigned kOurs = 600;
  const Ensemble runs = ensemble(executor, dimensions, 0.34, true, kOurs);
  const auto in_all = static_cast<unsigned>(runs.arrivals.size()) + arrivals;
  const boost::math::hypergeometric share(in_all, kTheirs, kTheirs + kOurs);
  const double below = cdf(share, arrivals);
  const double p_value = std::min(2 * std::min(below, 1 - below + pdf(share, arrivals)), 1.0);
  return {{fmt::format("p-value of {} arrivals in {} runs, beside {} in {}", runs.arrivals.size(), kOurs, arrivals,
                       kTheirs),
           p_value, 1, 0.95},
          {"densest fifth", static_cast<double>(std::ranges::max_element(runs.nodes) - runs.nodes.begin() + 1), 4, 0}};
}

}  // namespace

std::vector<Validation> validations() {
  const auto table = [](const std::string& name, const TableRow& row) {
    return Validation{"continuum-" + name, false, [row](Executor& executor) { return continuum(executor, row); }};
  };
  return {
      table("line-unsaturated", {"plane", 0, 0, {0.307, 0.753, 0.964, 0.934}, 2.53}),
      table("line", {"plane", 0.6, 0, {0.267, 0.616, 0.858, 0.965}, 3.28}),
      table("line-haptotaxis", {"plane", 0.6, 0.34, {0.159, 0.254, 0.328, 0.448, 0.667, 0.800}, kUndefined}),
      table("round", {"round", 0.6, 0, {0.220, 0.456, 0.722, 0.951}, 3.66}),
      table("round-haptotaxis", {"round", 0.6, 0.34, {0.139, 0.199, 0.233, 0.267, 0.275, 0.265}, kUndefined}),
      {"invariants-2d", false, [](Executor& executor) { return invariants(executor, 2); }},
      {"invariants-3d", false, [](Executor& executor) { return invariants(executor, 3); }},
      {"tips-movement", false, movement},
      {"tips-rules-2d", false,
       [](Executor& executor) { return all_rules(executor, 2, 2.79, 22, 9, {307, 291, 338, 515, 544}); }},
      {"tips-rules-3d", true,
       [](Executor& executor) { return all_rules(executor, 3, 2.86, 30, 4, {424, 376, 457, 810, 1270}); }},
      {"tips-stalling-2d", false, [](Executor& executor) { return stalling(executor, 2, 1); }},
      {"tips-stalling-3d", true, [](Executor& executor) { return stalling(executor, 3, 7); }},
  };
}

}  // namespace dynascope::angiogenesis
