#include "kernels/reaction/step_limits.h"

#include <algorithm>
#include <numbers>

#include "kernels/linalg/dense.h"

namespace dynascope::reaction {
namespace {

constexpr double kSafety = 0.8;
constexpr double kRungeKuttaLimit = 2.785;
constexpr double kShortest = 1e-200;
constexpr double kLongest = 1e30;

// The longest step at which no eigenvalue of (factor / bound) * rates passes 1.
double longest_step(const Matrix& rates, const std::vector<double>& orders, const PerSpecies& bounds) {
  const int size = static_cast<int>(orders.size());
  const auto radius = [&](double step) {
    Matrix scaled = rates;
    for (int row = 0; row < size; ++row) {
      for (double& rate : scaled[row]) rate *= l1_factor(orders[row], step) / bounds[row];
    }
    return linalg::spectral_radius(scaled, size);
  };
  if (std::ranges::count(orders, orders[0]) == size)
    return std::clamp(std::pow(radius(1), -1 / orders[0]), kShortest, kLongest);
  double low = kShortest;
  double high = kLongest;
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (radius(middle) <= 1 ? low : high) = middle;
  }
  return low;
}

Matrix diagonal(const PerSpecies& entries) {
  Matrix matrix{};
  for (int i = 0; i < kMaxSpecies; ++i) matrix[i][i] = entries[i];
  return matrix;
}

}  // namespace

double round_step(double step) {
  const double exponent = std::floor(std::log10(step)) - 1;
  const double scale = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::floor(step * scale + 1e-6) / scale : std::floor(step / scale + 1e-6) * scale;
}

StepLimits step_limits(const Stiffness& stiffness, const Fields& fields, const StepRule& rule) {
  const std::vector<double>& orders = fields.orders();
  const Layout& layout = fields.grid().layout;
  const Stiffness& s = stiffness;
  const auto within = [&](const Matrix& rates, double bound) {
    PerSpecies bounds;
    bounds.fill(bound);
    return longest_step(rates, orders, bounds);
  };
  PerSpecies limits{};
  Matrix any = s.any_wave;
  Matrix reactions = s.uniform_wave;
  PerSpecies solve_cost{};
  PerSpecies slowest_decay{};
  for (int i = 0; i < fields.species(); ++i) {
    limits[i] = rule.scheme == Scheme::RungeKutta ? kRungeKuttaLimit : l1_stability_limit(orders[i]);
    if (rule.scheme == Scheme::Implicit) {
      // What is left to the explicit part.
      if (orders[i] < 1) reactions[i][i] = s.growth[i];
      any[i][i] = std::max(reactions[i][i], orders[i] < 1 ? 0 : s.decay[i]) + s.antidiffusion_growth[i];
      const auto response = [&](double wave) { return wave * (s.diffusion[i] + wave * s.hyperdiffusion[i]); };
      const double longest_wave =
          std::pow(std::numbers::pi / std::max({layout.cells.x, layout.cells.y, layout.cells.z}), 2);
      // The solve stays affordable, and the slowest decay is followed closely.
      solve_cost[i] = response(4.0 * layout.dimensions) / (orders[i] < 1 ? 1e6 : 1e4);
      slowest_decay[i] = 25 * (response(longest_wave) + (orders[i] < 1 ? s.decay[i] : 0));
    }
    reactions[i][i] += s.antidiffusion_growth[i] + s.drift[i];
  }
  double stable = longest_step(any, orders, limits);
  if (rule.scheme != Scheme::RungeKutta) {
    stable =
        std::min(stable, within(diagonal(rule.scheme == Scheme::Euler ? s.explicit_oscillation : s.oscillation), 1));
  }
  // At a small order, following a decay would take steps without end. There the error falls with their number instead.
  const double fine_enough = std::ranges::min(orders) < 1 ? rule.longest * rule.accuracy / 250 : 0;
  const double chosen =
      std::min({kSafety * stable, within(reactions, rule.accuracy), within(diagonal(solve_cost), 1),
                std::max(within(diagonal(slowest_decay), rule.accuracy), fine_enough),
                rule.is_cautious ? std::max(within(reactions, rule.accuracy / 25), fine_enough) : kLongest,
                rule.is_forced ? rule.longest * rule.accuracy / 25 : kLongest});
  return {stable, std::min(round_step(chosen), rule.longest)};
}

}  // namespace dynascope::reaction
