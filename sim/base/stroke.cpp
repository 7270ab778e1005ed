#include "sim/base/stroke.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {

void Stroke::check(std::span<const std::string> targets) const {
  constexpr double kLargest = 1e30;
  if (std::ranges::count(targets, target) == 0) {
    throw InputError(
        fmt::format("paint = {} is not something that the brush can set. {}", quote(target), suggest(target, targets)));
  }
  if (!(std::abs(value) <= kLargest)) throw InputError(fmt::format("a stroke's value must be within ±{}", kLargest));
  if (!(radius >= 0 && radius <= kLargest))
    throw InputError(fmt::format("a stroke's radius must be from 0 to {}", kLargest));
  if (points.empty() || !std::ranges::all_of(points, [](Double3 p) { return length(p) <= kLargest; })) {
    throw InputError("a stroke needs at least one point, and each must be finite");
  }
}

std::vector<Capsule> Stroke::capsules(const GridShape& grid) const {
  Double3 extended;
  for (int axis = 0; axis < 3; ++axis) extended[axis] = grid.points[axis] > 1 ? 1 : 0;
  const auto in_cells = [&](Double3 p) {
    p = (p - grid.origin) * (1 / grid.spacing);
    return Double3{p.x * extended.x, p.y * extended.y, p.z * extended.z};
  };
  const double cells = std::max(radius / grid.spacing, length(extended) / 2);
  std::vector<Capsule> all;
  for (std::size_t i = std::min<std::size_t>(1, points.size() - 1); i < points.size(); ++i) {
    all.push_back({in_cells(points[i == 0 ? 0 : i - 1]), in_cells(points[i]), cells});
  }
  return all;
}

}  // namespace dynascope
