// The mean of a signal that is correlated in time, with its statistical error.
#pragma once

#include <span>

namespace dynascope {

struct TimeMean {
  static constexpr int kBatches = 16;

  // From evenly spaced samples. All but the mean is NaN with fewer than kBatches of them.
  explicit TimeMean(std::span<const double> samples);

  // Whether it is known to `tolerance`, and any drift is either lost in its noise or far smaller still.
  [[nodiscard]] bool has_settled(double tolerance) const;

  double mean;
  double error;        // half of the 95% interval
  double drift;        // from the first half of the samples to the second
  double drift_noise;  // the standard deviation that this would have with no trend
};

}  // namespace dynascope
