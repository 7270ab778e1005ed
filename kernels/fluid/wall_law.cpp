#include "kernels/fluid/wall_law.h"

#include <cmath>

namespace dynascope::fluid {
namespace {

double slope_at(double height) { return 1 / (1 + eddy_viscosity<double>(kKarman * height, 1)); }

}  // namespace

// Simpson's rule, with steps that grow with the height. It calls no library function, so every machine gets the same.
double speed_in_wall_units(double height) {
  double speed = 0;
  for (double from = 0; from < height;) {
    const double to = std::min(height, from + 0.5 + from / 8);
    speed += (to - from) * (slope_at(from) + 4 * slope_at((from + to) / 2) + slope_at(to)) / 6;
    from = to;
  }
  return speed;
}

std::vector<WallLaw::Line> WallLaw::entries() {
  static const std::vector<Line> all = [] {
    std::vector<Line> table;
    double height = std::sqrt(kLowest * kMatchingHeight);
    for (auto bits = elementary::bit_cast<std::uint32_t>(kLowest); elementary::bit_cast<float>(bits) < 2 * kHighest;
         bits += 1U << kShift) {
      double speed = 0;
      for (int round = 0; round < 5; ++round) {
        speed = speed_in_wall_units(height);
        height -= (height * speed - kMatchingHeight * elementary::bit_cast<float>(bits)) /
                  (speed + height * slope_at(height));
      }
      table.push_back({static_cast<float>(height / kMatchingHeight),
                       static_cast<float>(std::max(1 - height * slope_at(height) / speed, 0.0))});
    }
    return table;
  }();
  return all;
}

}  // namespace dynascope::fluid
