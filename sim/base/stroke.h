// A line drawn with a round brush, in the domain's own units.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/core/capsule.h"
#include "sim/base/outputs.h"

namespace dynascope {

struct Stroke {
  std::string target;
  double value = 0;
  double radius = 0;
  std::vector<Double3> points;

  // Throws InputError unless it is sound, and for one of these targets.
  void check(std::span<const std::string> targets) const;
  // An axis with one point is ignored, and even the finest stroke is wide enough to leave no gaps.
  [[nodiscard]] std::vector<Capsule> capsules(const GridShape& grid) const;

  bool operator==(const Stroke&) const = default;
};

}  // namespace dynascope
