#include "kernels/reaction/caputo.h"

#include <cmath>

namespace dynascope::reaction {
namespace {

// The rule's error is about exp(-pi^2 / kNodeSpacing).
constexpr double kNodeSpacing = 0.7;

}  // namespace

double l1_factor(double order, double step) {
  return order == 1 ? step : std::tgamma(2 - order) * std::pow(step, order);
}

double l1_weight(double order, double age, double duration) {
  return std::pow(age, 1 - order) * std::expm1((1 - order) * std::log1p(duration / age)) / duration;
}

double l1_stability_limit(double order) {
  return order == 1 ? 2 : 4 * (1 - std::exp2(2 - order)) * std::riemann_zeta(order - 1);
}

ExponentialSum ExponentialSum::for_step(double step) {
  // Faster modes decay within a step. Slower ones are so nearly linear up to the horizon that one mode represents them
  // all.
  return {static_cast<int>(std::floor(std::log(0.04 / kHorizon / step) / kNodeSpacing)),
          static_cast<int>(std::floor(std::log(16 / step) / kNodeSpacing))};
}

std::vector<ExponentialSum::Mode> ExponentialSum::modes(double order) const {
  const auto mode = [&](int node) {
    return Mode{std::exp(node * kNodeSpacing),
                kNodeSpacing * std::exp(order * node * kNodeSpacing) / std::tgamma(order)};
  };
  // Geometric series give the total weight of the slower nodes, and their mean rate.
  const Mode lowest = mode(slowest);
  const double below = 1 / std::expm1(order * kNodeSpacing);
  std::vector<Mode> all = {{lowest.rate / std::expm1((1 + order) * kNodeSpacing) / below, lowest.weight * below}};
  for (int node = slowest; node <= fastest; ++node) all.push_back(mode(node));
  return all;
}

}  // namespace dynascope::reaction
