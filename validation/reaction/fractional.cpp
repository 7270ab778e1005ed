// Known answers for Caputo's derivative. The tables were computed apart from this program: the L1 errors in double
// precision with the full history, and the Mittag-Leffler function to 40 digits.
#include <fmt/format.h>

#include <numbers>

#include "kernels/reaction/caputo.h"
#include "kernels/reaction/mittag_leffler.h"
#include "validation/reaction/cases.h"
#include "validation/validation.h"

namespace dynascope::reaction {
namespace {

using std::numbers::pi;

// E(-x), with a row for each order.
constexpr std::array<double, 7> kArguments = {0.1, 0.5, 1, 2, 5, pi* pi, 30};
constexpr std::array<double, 4> kOrders = {0.25, 0.5, 0.75, 0.9};
constexpr std::array<std::array<double, 7>, 4> kMittagLeffler = {
    {{0.899961329899, 0.637670519200, 0.463852760802, 0.298101793694, 0.142798946426, 0.0771760812677, 0.0265849613651},
     {0.896456979969, 0.615690344193, 0.427583576156, 0.255395676311, 0.110704637733, 0.0568753387191, 0.0187958888614},
     {0.898339813736, 0.603790345095, 0.393108302816, 0.202078483413, 0.0679239743326, 0.0310918956686,
      0.00951669269312},
     {0.901756942450, 0.603405498696, 0.376066021425, 0.163528300017, 0.0344313248041, 0.0130319556418,
      0.00371370769846}}};

// Every cell holds the same number, which obeys D^order u = -rate u.
Scene decay(double order, double rate, double step, const char* history, const char* scheme = "euler") {
  return exact_scene(
      fmt::format("du/dt = -r*u; u(0) = 1; r = {}; exact(u) = mittag_leffler(order(u), -r*t^order(u))", rate),
      {{"dimensions", Index{1}},
       {"resolution", Index{4}},
       {"order", order},
       {"time_step", step},
       {"history", history},
       {"scheme", scheme}});
}

double value_after(Executor& executor, const Scene& scene, Index steps) {
  Run run(executor, scene);
  run.advance(steps);
  return run.check_health() ? run.metric("u_max") : kUndefined;
}

std::vector<Check> decay_errors(Executor& executor) {
  // At 256, 1024 and 4096 steps to t = 1, for the last three orders.
  constexpr std::array<std::array<double, 3>, 3> kErrors = {{{-3.302413e-4, -8.325344e-5, -2.090980e-5},
                                                             {-5.282063e-4, -1.351202e-4, -3.435918e-5},
                                                             {-6.125236e-4, -1.552867e-4, -3.934003e-5}}};
  std::vector<Check> checks;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const int steps = 256 << (2 * column);
      const double value = value_after(executor, decay(kOrders[row + 1], 1, 1.0 / steps, "full"), steps);
      // The table has seven digits.
      checks.push_back({fmt::format("error at order {}, {} steps", kOrders[row + 1], steps),
                        value - kMittagLeffler[row + 1][2], kErrors[row][column], 1e-6 * -kErrors[row][column]});
    }
  }
  return checks;
}

Scene manufactured(Index steps, const char* scheme, const char* history) {
  return exact_scene(
      "w = x*(2 - x); du/dt = lap(u) - u + 2*w*t^1.3/gamma(2.3) + w*t^2 + 2*t^2; u(0) = 0; exact(u) = w*t^2",
      {{"dimensions", Index{1}},
       {"size", Double3{2, 1, 1}},
       {"resolution", Index{20}},
       {"boundary", "fixed"},
       {"points", "nodes"},
       {"order", 0.7},
       {"history", history},
       {"scheme", scheme},
       {"time_step", 1.0 / static_cast<double>(steps)}});
}

std::vector<Check> manufactured_errors(Executor& executor) {
  const double unstable = error_after(executor, manufactured(2000, "euler", "full"), 2000);
  // The solution is at most 1.
  std::vector<Check> checks = {{"2000 steps diverge", unstable <= 1 ? 0.0 : 1.0, 1, 0}};
  for (const auto& [steps, error] :
       {std::pair(2100, 2.513e-4), {4096, 1.296e-4}, {8192, 6.511e-5}, {16384, 3.269e-5}}) {
    // The table has four digits.
    checks.push_back({fmt::format("error with {} steps", steps),
                      error_after(executor, manufactured(steps, "euler", "full"), steps), error, 4e-4 * error});
  }
  return checks;
}

std::vector<Check> stability_limits(Executor& executor) {
  std::vector<Check> checks;
  for (const auto& [order, limit] : {std::pair(0.1, 1.105896028),
                                     {0.25, 1.263504581},
                                     {0.5, 1.520419250},
                                     {0.75, 1.766858331},
                                     {0.9, 1.908479372}}) {
    const auto is_stable = [&, order = order](double z) {
      return std::abs(value_after(executor, decay(order, z / l1_factor(order, 1), 1, "full"), 2000)) < 1;
    };
    const bool brackets = is_stable(0.995 * limit) && !is_stable(1.005 * limit);
    checks.insert(checks.end(), {{fmt::format("limit at order {}", order), l1_stability_limit(order), limit, 1e-9},
                                 {fmt::format("order {}: stable 0.5% below it, and not 0.5% above", order),
                                  brackets ? 1.0 : 0.0, 1, 0}});
  }
  return checks;
}

std::vector<Check> mittag_leffler_table(Executor& executor) {
  std::vector<Check> checks;
  for (std::size_t row = 0; row < kOrders.size(); ++row) {
    double of_function = 0;
    double of_solver = 0;
    for (std::size_t column = 0; column < kArguments.size(); ++column) {
      const double x = kArguments[column];
      const double wanted = kMittagLeffler[row][column];
      const auto worse = [&](double so_far, double value) { return strict_max(so_far, std::abs(value / wanted - 1)); };
      of_function = worse(of_function, mittag_leffler(kOrders[row], -x));
      // The sine decay of reaction/fractional, with that total rate.
      const double diffusion = std::min(1.0, x / (pi * pi));
      const Scene scene = preset_with("reaction/fractional", {{"order", kOrders[row]},
                                                              {"time_step", 1e-3},
                                                              {"resolution", Index{32}},
                                                              {"K", diffusion},
                                                              {"mu", x - diffusion * pi * pi}});
      of_solver = worse(of_solver, value_after(executor, scene, 1000));
    }
    // The scheme's error is about 1 / steps, and the grid's pi^2 h^2 / 12 = 8e-4.
    checks.insert(
        checks.end(),
        {{fmt::format("order {}: the function's largest relative error", kOrders[row]), of_function, 0, 1e-10},
         {fmt::format("order {}: the sine decay's largest relative error", kOrders[row]), of_solver, 0, 0.004}});
  }
  return checks;
}

std::vector<Check> orders(Executor& executor) {
  std::vector<Check> checks;
  for (const char* scheme : {"euler", "implicit"}) {
    for (const char* history : {"full", "fast"}) {
      const auto error = [&](int steps) {
        return error_after(executor, decay(0.5, 1, 1.0 / steps, history, scheme), steps);
      };
      checks.push_back(
          {fmt::format("{} L1, {} history", scheme, history), std::log2(error(512) / error(1024)), 1, 0.03});
    }
  }
  return checks;
}

std::vector<Check> fast_history(Executor& executor, Index side, Index steps) {
  const auto state = [&](double order, const char* history, const char* precision) {
    const auto length = static_cast<double>(side);
    Run run(executor, exact_scene("du/dt = 0.1*lap(u) + 0.2*u*(1 - u); u(0) = hypot(x - 5, y - 7) < 3",
                                  {{"resolution", side},
                                   {"size", Double3{length, length, 1}},
                                   {"order", order},
                                   {"history", history},
                                   {"precision", precision},
                                   {"time_step", 0.01}}));
    // Shorter and longer steps, from the middle of a block, must change nothing either.
    for (const double step : {1e-4, 0.05, 0.01}) {
      run.advance(steps / 40 + 3);
      run.edit("time_step", step);
    }
    run.advance_to({.steps = steps});
    return fetch_values(executor, run.simulation().field("u"));
  };
  std::vector<Check> checks;
  for (const double order : {0.2, 0.6, 0.95}) {
    const std::vector<double> full = state(order, "full", "fp64");
    for (const char* precision : {"fp64", "fp32"}) {
      const std::vector<double> fast = state(order, "fast", precision);
      double gap = 0;
      for (std::size_t i = 0; i < full.size(); ++i) gap = strict_max(gap, std::abs(fast[i] - full[i]));
      checks.push_back({fmt::format("order {}, {}: gap to the full history", order, precision), gap, 0, 1e-4});
    }
  }
  return checks;
}

}  // namespace

std::vector<Validation> fractional_validations() {
  return {{"fractional-decay", false, decay_errors},
          {"fractional-manufactured", false, manufactured_errors},
          {"fractional-stability", false, stability_limits},
          {"fractional-mittag-leffler", false, mittag_leffler_table},
          {"fractional-order", false, orders},
          {"fractional-fast", false, [](Executor& executor) { return fast_history(executor, 16, 3000); }},
          {"fractional-fast-long", true, [](Executor& executor) { return fast_history(executor, 16, 30'000); }}};
}

}  // namespace dynascope::reaction
