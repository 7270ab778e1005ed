// Published values of a metric, which plots show beside it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sim/base/outputs.h"

namespace dynascope {

// One point stands for all times.
struct Reference {
  std::string metric;
  std::string source;
  std::vector<std::pair<double, double>> points;  // time and value

  [[nodiscard]] double at(double time) const {
    if (points.size() == 1) return points[0].second;
    const auto after = std::ranges::upper_bound(points, time, {}, &std::pair<double, double>::first);
    if (after == points.begin() || after == points.end()) return kUndefined;
    const auto [from, value] = after[-1];
    return value + (after->second - value) * (time - from) / (after->first - from);
  }
  bool operator==(const Reference&) const = default;
};

}  // namespace dynascope
