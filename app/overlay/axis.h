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

  // At most about `most` round numbers.
  [[nodiscard]] std::vector<double> ticks(double most) const {
    const double rough = (high - low) / std::max(most, 3.0);
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    std::vector<double> found;
    for (auto i = std::llround(std::ceil(low / step)); static_cast<double>(i) * step <= high && found.size() < 40;
         ++i) {
      found.push_back(static_cast<double>(i) * step);
    }
    return found;
  }
};

}  // namespace dynascope
