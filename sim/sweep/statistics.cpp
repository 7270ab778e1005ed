#include "sim/sweep/statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace dynascope::sweep {
namespace {

struct Sample {
  explicit Sample(std::span<const double> values)
      : count(static_cast<double>(values.size())), mean(std::accumulate(values.begin(), values.end(), 0.0) / count) {
    for (const double value : values) variance += (value - mean) * (value - mean) / (count - 1);
    if (count < 2 || std::ranges::min(values) == std::ranges::max(values)) variance = count < 2 ? kUndefined : 0;
  }

  double count;
  double mean;
  double variance = 0;
};

Estimate with_interval(double value, double error, double freedom) {
  if (!(freedom > 0 && std::isfinite(freedom) && std::isfinite(error)))
    return error == 0 ? Estimate{value, value, value} : Estimate{value};
  const double reach = error * quantile(boost::math::students_t(freedom), 0.975);
  return {value, value - reach, value + reach};
}

}  // namespace

Estimate mean_of(std::span<const double> values) {
  const Sample sample(values);
  return with_interval(sample.mean, std::sqrt(sample.variance / sample.count), sample.count - 1);
}

Effect effect_of(std::span<const double> control, std::span<const double> treated) {
  constexpr double kNormalReach = 1.959963984540054;
  const Sample a(control);
  const Sample b(treated);
  const double from_a = a.variance / a.count;
  const double from_b = b.variance / b.count;
  Effect effect{with_interval(
      b.mean - a.mean, std::sqrt(from_a + from_b),
      std::pow(from_a + from_b, 2) / (from_a * from_a / (a.count - 1) + from_b * from_b / (b.count - 1)))};
  const double freedom = a.count + b.count - 2;
  const double pooled = std::sqrt(((a.count - 1) * a.variance + (b.count - 1) * b.variance) / freedom);
  if (!(pooled > 0)) return effect;
  const double g = (1 - 3 / (4 * freedom - 1)) * (b.mean - a.mean) / pooled;
  const double reach = kNormalReach * std::sqrt(1 / a.count + 1 / b.count + g * g / (2 * (a.count + b.count)));
  effect.hedges_g = {g, g - reach, g + reach};
  return effect;
}

Convergence convergence_of(std::array<double, 3> spacings, std::array<double, 3> results, double noise) {
  const double range = std::ranges::max(results) - std::ranges::min(results);
  if (range <= 2 * noise + 1e-6 * std::abs(results[2])) return {kUndefined, results[2], range + noise};
  const double shrinking = (results[0] - results[1]) / (results[1] - results[2]);
  const auto shrinking_at = [&](double order) {
    return (std::pow(spacings[0] / spacings[1], order) - 1) / (1 - std::pow(spacings[2] / spacings[1], order));
  };
  double low = 0.01;
  double high = 20;
  // They swing to and fro, or the last two agree.
  if (shrinking < 0 || shrinking >= shrinking_at(high)) return {.uncertainty = 1.5 * range + noise};
  if (!(shrinking > shrinking_at(low))) return {};
  for (int i = 0; i < 50; ++i) (shrinking_at((low + high) / 2) < shrinking ? low : high) = (low + high) / 2;
  const auto error_at = [&](double order) {
    return (results[2] - results[1]) / (std::pow(spacings[1] / spacings[2], order) - 1);
  };
  // Roache's grid convergence index. An order above 2 is not relied on, and an unusual one has the larger safety
  // factor.
  const double safety = low > 0.9 && low < 2.2 ? 1.25 : 3;
  return {low, results[2] + error_at(low), safety * std::abs(error_at(std::min(low, 2.0))) + noise};
}

}  // namespace dynascope::sweep
