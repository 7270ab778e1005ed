// The range of a plot, and where its ticks go.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace dynascope {

struct Axis {
  double low;
  double high;

  [[nodiscard]] double fraction(double value) const { return (value - low) / (high - low); }

  // The least of 1, 2 or 5 times a power of ten that is not below `rough`.
  [[nodiscard]] static double round_step(double rough) {
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    return step;
  }

  // At most about `max_count` round numbers.
  [[nodiscard]] std::vector<double> ticks(double max_count) const {
    const double step = round_step((high - low) / std::max(max_count, 3.0));
    std::vector<double> found;
    for (auto i = std::llround(std::ceil(low / step)); static_cast<double>(i) * step <= high && found.size() < 40;
         ++i) {
      found.push_back(static_cast<double>(i) * step);
    }
    return found;
  }
};

}  // namespace dynascope
