// Means, differences and orders of convergence. Intervals are at 95%.
#pragma once

#include <array>
#include <span>

#include "sim/engine/simulation.h"

namespace dynascope::sweep {

struct Estimate {
  double value = kUndefined;
  double low = kUndefined;
  double high = kUndefined;
};

// By Student's t. One value has no interval.
Estimate mean_of(std::span<const double> values);

struct Effect {
  Estimate difference;  // of the means, by Welch's interval
  Estimate hedges_g;    // with the interval of Hedges and Olkin (1985)
};

Effect effect_of(std::span<const double> control, std::span<const double> treated);

struct Convergence {
  double order = kUndefined;
  double extrapolated = kUndefined;
  double uncertainty = kUndefined;  // of the finest result
};

// From three results, coarsest first, at any ratios of spacing (Celik and others, J. Fluids Eng. 130, 2008). The order
// and the extrapolated value are undefined unless they converge monotonically, and the uncertainty if they move apart.
// `noise` is the statistical error of a result.
Convergence convergence_of(std::array<double, 3> spacings, std::array<double, 3> results, double noise = 0);

}  // namespace dynascope::sweep
