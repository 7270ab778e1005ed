// A uniform grid of cubic cells with its low corner at the origin, in FP32 for use in kernels.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope {

struct Grid {
  Int3 cells;
  float spacing = 1;
  float offset = 0.5F;  // of value 0 from the low face, in spacings: 0.5 for cell-centred data, 0 for nodal data

  [[nodiscard]] HOST_DEVICE int dimensions() const { return cells.z > 1 ? 3 : 2; }
  // Where values are stored. A 2D grid lies in the plane z = 0.
  [[nodiscard]] HOST_DEVICE float coordinate(int i) const { return (static_cast<float>(i) + offset) * spacing; }
  [[nodiscard]] HOST_DEVICE Float3 position(Int3 p) const {
    return {coordinate(p.x), coordinate(p.y), cells.z > 1 ? coordinate(p.z) : 0};
  }

  // The rest is for cell-centred data.
  [[nodiscard]] HOST_DEVICE Float3 size() const { return cells.as<float>() * spacing; }
  [[nodiscard]] HOST_DEVICE Float3 centre(Int3 p) const { return (p.as<float>() + Float3{0.5F, 0.5F, 0.5F}) * spacing; }
  // The result may be outside the grid.
  [[nodiscard]] HOST_DEVICE Int3 cell_of(Float3 point) const {
    return Float3{floorf(point.x / spacing), floorf(point.y / spacing), floorf(point.z / spacing)}.as<int>();
  }
  [[nodiscard]] HOST_DEVICE Index clamped_index(Int3 p) const {
    return cell_index(cells, lower_corner(upper_corner(p, Int3{}), cells - Int3{1, 1, 1}));
  }
  // Calls visit(cell, weight) with the eight trilinear weights. Values are constant beyond the outermost centres.
  template <class Visit>
  HOST_DEVICE void for_each_weight(Float3 point, Visit visit) const {
    const Int3 low = cell_of(point - centre({}));
    const Float3 t = (point - centre(low)) * (1 / spacing);
    UNROLL
    for (int k = 0; k < 8; ++k) {
      const Int3 corner{k % 2, k / 2 % 2, k / 4};
      const auto weight = [&](int axis) { return corner[axis] == 1 ? t[axis] : 1 - t[axis]; };
      visit(clamped_index(low + corner), weight(0) * weight(1) * weight(2));
    }
  }
  [[nodiscard]] HOST_DEVICE float sample(const float* values, Float3 point) const {
    float sum = 0;
    for_each_weight(point, [&](Index cell, float weight) { sum += weight * values[cell]; });
    return sum;
  }
};

}  // namespace dynascope
