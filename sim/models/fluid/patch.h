// A flat piece of surface, known by its outline.
#pragma once

#include <span>

#include "sim/base/mesh.h"

namespace dynascope::fluid {

struct Patch {
  std::vector<std::array<Double3, 2>> edges;
  Double3 centre;
  Double3 normal;  // a unit vector, to either side
  double area = 0;

  // Within a closed line.
  static Patch within(std::span<const Double3> corners);
  // Of a welded sheet. Its normal is the side of its own +z, if it has one.
  static Patch of_sheet(const Mesh& sheet);

  // The greatest distance of its outline from its plane.
  [[nodiscard]] double warp() const;
  // Four times its area over its perimeter.
  [[nodiscard]] double diameter() const;
  // Whether a point lies within `tolerance` of its plane, and no further out than its outline reaches.
  [[nodiscard]] bool is_near(Double3 point, double tolerance) const;
};

}  // namespace dynascope::fluid
