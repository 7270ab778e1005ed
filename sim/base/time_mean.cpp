#include "sim/base/time_mean.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace dynascope {
namespace {

double average_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

// By batch means, widened for what correlation is left between them as if that were of first order.
TimeMean::TimeMean(std::span<const double> samples)
    : mean(average_of(samples)), error(std::numeric_limits<double>::quiet_NaN()), drift(error), drift_noise(error) {
  constexpr double kStudent = 2.131;  // for 15 degrees of freedom
  if (samples.size() < kBatches) return;
  std::array<double, kBatches> batches{};
  for (std::size_t k = 0; k < kBatches; ++k) {
    const std::size_t first = k * samples.size() / kBatches;
    batches[k] = average_of(samples.subspan(first, (k + 1) * samples.size() / kBatches - first)) - mean;
  }
  double squares = 0;
  double steps = 0;
  for (std::size_t k = 0; k < kBatches; ++k) {
    squares += batches[k] * batches[k];
    if (k > 0) steps += (batches[k] - batches[k - 1]) * (batches[k] - batches[k - 1]);
  }
  // Von Neumann's estimate, which has no bias for independent batches.
  const double correlation = squares > 0 ? std::clamp(1 - steps / (2 * squares), 0.0, 0.9) : 0;
  error = kStudent * std::sqrt(squares / (kBatches - 1) / kBatches * (1 + correlation) / (1 - correlation));
  drift = average_of(std::span(batches).last(kBatches / 2)) - average_of(std::span(batches).first(kBatches / 2));
  drift_noise = std::sqrt(steps / (2 * (kBatches - 1)) * 4 / kBatches);
}

bool TimeMean::has_settled(double tolerance) const {
  return error <= tolerance && std::abs(drift) <= std::max(2 * drift_noise, tolerance / 25);
}

}  // namespace dynascope
