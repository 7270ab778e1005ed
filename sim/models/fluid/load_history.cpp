#include "sim/models/fluid/load_history.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "sim/engine/simulation.h"

namespace dynascope::fluid {
namespace {

double mean_of(std::span<const double> values) {
  return values.empty() ? kUndefined
                        : std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

// The upward crossings of the mean, in samples. Hysteresis rejects those caused by noise.
std::vector<double> upward_crossings(std::span<const double> values) {
  const double mean = mean_of(values);
  const double well_below = mean - deviation_of(values) / 2;
  std::vector<double> found;
  bool is_armed = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_armed && values[i] >= mean)
      found.push_back(static_cast<double>(i) - (values[i] - mean) / (values[i] - values[i - 1]));
    is_armed = values[i] < well_below || (is_armed && values[i] < mean);
  }
  return found;
}

// Over a window of this many samples, which need not be a whole number.
std::vector<double> running_means(std::span<const double> values, double window) {
  const auto whole = static_cast<std::size_t>(window);
  std::vector<double> means;
  double sum = std::accumulate(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(whole), 0.0);
  for (std::size_t i = whole; i < values.size(); ++i) {
    means.push_back((sum + values[i] * (window - std::floor(window))) / window);
    sum += values[i] - values[i - whole];
  }
  return means;
}

bool are_regular(const std::vector<double>& times) {
  constexpr double kMinSamples = 8;
  if (times.size() < 3) return false;
  std::vector<double> periods(times.size() - 1);
  std::transform(times.begin() + 1, times.end(), times.begin(), periods.begin(), std::minus());
  return mean_of(periods) >= kMinSamples && deviation_of(periods) < 0.25 * mean_of(periods);
}

}  // namespace

std::vector<double> LoadHistory::series(std::span<const int> bodies, int component) const {
  std::vector<double> values(rows_.size());
  for (Index row = 0; row < rows_.size(); ++row) {
    for (const Index k : bodies) values[row] += rows_.at(row, 6 * k + component);
  }
  return values;
}

std::vector<TimeMean> LoadHistory::means(std::span<const int> bodies, double min_amplitude, double& frequency) const {
  const std::vector<double> transverse =
      std::max(series(bodies, 1), series(bodies, 2),
               [](const auto& a, const auto& b) { return deviation_of(a) < deviation_of(b); });
  std::vector<double> crossings = upward_crossings(transverse);
  if (!(deviation_of(transverse) > min_amplitude && are_regular(crossings))) crossings.clear();
  if (!crossings.empty()) {
    const auto time_at = [&](double sample) {
      const Index before = std::min(static_cast<Index>(sample), rows_.size() - 2);
      return std::lerp(rows_.time(before), rows_.time(before + 1), sample - static_cast<double>(before));
    };
    frequency = static_cast<double>(crossings.size() - 1) / (time_at(crossings.back()) - time_at(crossings.front()));
  }
  const Index first = crossings.empty() ? 0 : std::lround(crossings.front());
  const Index past = crossings.empty() ? rows_.size() : std::lround(crossings.back());
  std::vector<TimeMean> all;
  for (int component = 0; component < 6; ++component) {
    const std::vector<double> values = series(bodies, component);
    TimeMean& whole = all.emplace_back(std::span(values).subspan(first, past - first));
    if (crossings.empty()) continue;
    // A regular swing is no error, so the spread is that of the means over one period.
    const double period = (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1);
    const double mean = whole.mean;
    whole = TimeMean(running_means(values, period));
    whole.mean = mean;
  }
  return all;
}

LoadHistory::Summary LoadHistory::summary(std::span<const int> bodies, double min_amplitude) const {
  Summary summary{.frequency = kUndefined};
  const std::vector<TimeMean> all = means(bodies, min_amplitude, summary.frequency);
  for (int axis = 0; axis < 3; ++axis) {
    summary.mean.force[axis] = all[axis].mean;
    summary.mean.moment[axis] = all[3 + axis].mean;
    summary.error.force[axis] = all[axis].error;
    summary.error.moment[axis] = all[3 + axis].error;
  }
  return summary;
}

bool LoadHistory::has_settled(std::span<const int> bodies, double min_amplitude, double arm, double share,
                              Double3 wind) const {
  double frequency = 0;
  const std::vector<TimeMean> all = means(bodies, min_amplitude, frequency);
  double size = min_amplitude;
  for (int k = 0; k < 6; ++k) size = std::max(size, std::abs(all[k].mean) / (k < 3 ? 1 : arm));
  for (int k = 0; k < 6; ++k) {
    if (!all[k].has_settled(share * size * (k < 3 ? 1 : arm))) return false;
  }
  Double3 mean;
  Double3 drift;
  Double3 noise;
  for (int k = 0; k < 3; ++k) {
    mean[k] = all[k].mean;
    drift[k] = all[k].drift;
    noise[k] = all[k].drift_noise * wind[k];
  }
  return std::abs(dot(drift, wind)) <=
         std::max(2 * length(noise), share * std::max(std::abs(dot(mean, wind)), min_amplitude));
}

}  // namespace dynascope::fluid
