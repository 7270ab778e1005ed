#include "sim/models/fluid/load_history.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "sim/engine/simulation.h"

namespace dynascope::fluid {
namespace {

// Fewer where there are very many bodies.
Index max_rows(Index width) { return std::clamp<Index>((Index{1} << 20U) / width, 64, 4096); }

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

bool are_regular(const std::vector<double>& times) {
  constexpr double kMinSamples = 8;
  if (times.size() < 3) return false;
  std::vector<double> periods(times.size() - 1);
  std::transform(times.begin() + 1, times.end(), times.begin(), periods.begin(), std::minus());
  return mean_of(periods) >= kMinSamples && deviation_of(periods) < 0.25 * mean_of(periods);
}

}  // namespace

void LoadHistory::restart(double time) {
  start_ = time;
  rows_.clear();
}

void LoadHistory::add(double time, const std::vector<Load>& loads) {
  rows_.push_back(time);
  for (const auto& [force, moment] : loads)
    rows_.insert(rows_.end(), {force.x, force.y, force.z, moment.x, moment.y, moment.z});
  Index stale = std::max<Index>(std::ssize(rows_) - max_rows(width_) * width_, 0);
  while (rows_[stale] < (start_ + time) / 2 && stale + width_ < std::ssize(rows_)) stale += width_;
  rows_.erase(rows_.begin(), rows_.begin() + stale);
}

void LoadHistory::list_state(StateVisitor& visitor) {
  Index rows = std::ssize(rows_) / width_;
  visitor.value("loads_since", start_);
  visitor.value("load_rows", rows);
  rows_.resize(std::clamp<Index>(rows, 0, max_rows(width_)) * width_);
  visitor.host_array("loads", rows_.data(), std::ssize(rows_));
}

std::vector<double> LoadHistory::series(std::span<const int> bodies, int component) const {
  std::vector<double> values(rows_.size() / width_);
  for (Index row = 0; row < std::ssize(values); ++row) {
    for (const Index k : bodies) values[row] += rows_[row * width_ + 1 + 6 * k + component];
  }
  return values;
}

LoadHistory::Summary LoadHistory::summary(std::span<const int> bodies, double min_amplitude) const {
  const std::vector<double> transverse =
      std::max(series(bodies, 1), series(bodies, 2),
               [](const auto& a, const auto& b) { return deviation_of(a) < deviation_of(b); });
  Summary summary{{}, kUndefined};
  Index first = 0;
  Index count = std::ssize(transverse);
  if (const std::vector<double> found = upward_crossings(transverse);
      deviation_of(transverse) > min_amplitude && are_regular(found)) {
    const double interval = (rows_[(count - 1) * width_] - rows_[0]) / static_cast<double>(count - 1);
    summary.frequency = static_cast<double>(found.size() - 1) / ((found.back() - found.front()) * interval);
    first = std::lround(found.front());
    count = std::lround(found.back()) - first;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const auto mean = [&](const std::vector<double>& all) { return mean_of(std::span(all).subspan(first, count)); };
    summary.mean.force[axis] = mean(series(bodies, axis));
    summary.mean.moment[axis] = mean(series(bodies, 3 + axis));
  }
  return summary;
}

}  // namespace dynascope::fluid
