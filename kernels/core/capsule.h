// The shape that a round brush sweeps between two points, in cells: point (i, j, k) of a grid lies at (i, j, k).
#pragma once

#include "kernels/core/slab.h"
#include "kernels/core/vec.h"

namespace dynascope {

struct CellBox {
  Int3 corner;
  Int3 cells;
};

struct Capsule {
  Double3 from;
  Double3 to;
  double radius;

  [[nodiscard]] HOST_DEVICE bool covers(Int3 cell) const {
    const Double3 axis = to - from;
    const Double3 offset = cell.as<double>() - from;
    const double along = dot(axis, axis) > 0 ? clamp(dot(offset, axis) / dot(axis, axis), 0.0, 1.0) : 0;
    const Double3 away = offset - axis * along;
    return dot(away, away) <= radius * radius;
  }

  // The part of a grid that it may cover. It can be empty.
  [[nodiscard]] CellBox within(Int3 grid) const { return within(Slab(grid)); }
  [[nodiscard]] CellBox within(const Slab& slab) const {
    CellBox box;
    for (int axis = 0; axis < 3; ++axis) {
      const auto inside = [&](double i) {
        return static_cast<int>(clamp<double>(i, slab.corner()[axis], (slab.corner() + slab.size())[axis]));
      };
      box.corner[axis] = inside(std::floor(min(from[axis], to[axis]) - radius));
      box.cells[axis] = inside(std::ceil(max(from[axis], to[axis]) + radius) + 1) - box.corner[axis];
    }
    return box;
  }
};

// Sets the cells that a capsule covers, except those where `mask`, if there is one, is zero.
template <class T>
struct PaintCapsule {
  Capsule capsule;
  Int3 corner;
  Int3 grid;
  T value;
  T* values;
  const T* mask;

  HOST_DEVICE void operator()(Int3 p, Index /*in_box*/) const {
    const Index i = cell_index(grid, corner + p);
    if (capsule.covers(corner + p) && (mask == nullptr || mask[i] != 0)) values[i] = value;
  }
};

}  // namespace dynascope
