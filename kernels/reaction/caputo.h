// The coefficients of the L1 scheme for Caputo's derivative (Lin and Xu, 2007):
//
//   change in this step = factor * rate - sum over earlier steps of weight * change in that step.
#pragma once

#include <vector>

namespace dynascope::reaction {

// Gamma(2 - order) step^order.
double l1_factor(double order, double step);

// Of an earlier step of length `duration`, which ended `age` before the present one ends. All in units of the present
// step, so with equal steps weight(order, j, 1) is the usual b_j.
double l1_weight(double order, double age, double duration);

// The explicit scheme is stable while factor * decay rate is below this: 4 eta(order - 1), which is 2 at order 1.
double l1_stability_limit(double order);

// t^-order as a sum of weight * exp(-rate t), by the trapezoid rule in the logarithm of the rate, with a relative error
// below 1e-5. The rates are nodes of one fixed geometric sequence, so the range can be widened during a run.
struct ExponentialSum {
  struct Mode {
    double rate;
    double weight;
  };

  // In steps.
  static constexpr double kHorizon = 1e8;

  int slowest;  // indices of quadrature nodes
  int fastest;

  // For t from one step to kHorizon steps.
  static ExponentialSum for_step(double step);

  // The first mode represents all the nodes below the slowest.
  [[nodiscard]] std::vector<Mode> modes(double order) const;
  [[nodiscard]] int count() const { return fastest - slowest + 2; }
};

}  // namespace dynascope::reaction
