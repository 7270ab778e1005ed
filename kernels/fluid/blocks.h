// The blocks of a refined grid. Each lies inside its parent, and has cells and steps half as long.
#pragma once

#include "kernels/core/capsule.h"
#include "kernels/mesh/rigid_motion.h"

namespace dynascope::fluid {

// Where a block meets its parent, it is given this many layers before each pair of steps, and each step uses one up.
constexpr int kGhostLayers = 2;
// Both levels compute the next two. From there on the block's cells count, and not its parent's.
constexpr int kUnownedLayers = 4;

struct BlockPlan {
  int level = 0;
  int parent = -1;
  CellBox box;  // in cells of its level, from the domain's corner; a child's corner and size are even
};

HOST_DEVICE bool holds(const CellBox& box, Int3 p) { return contains(box.cells, p - box.corner); }

// Where a block lies in the finest grid, and which of its cells count.
struct BlockRegion {
  Int3 corner;           // in its own cells, from the domain's corner
  Int3 coarsening;       // the power of two by which its cells are longer than the finest
  CellBox owned;         // from its own corner, as are the holes
  const CellBox* holes;  // that its children own
  int hole_count;

  // The cells and steps of the finest grid in one of its own.
  [[nodiscard]] HOST_DEVICE int stride() const { return 1 << coarsening.x; }

  [[nodiscard]] HOST_DEVICE bool owns(Int3 p) const {
    for (int k = 0; k < hole_count; ++k) {
      if (holds(holes[k], p)) return false;
    }
    return holds(owned, p);
  }
  // The cell that covers one of the finest grid.
  [[nodiscard]] HOST_DEVICE Int3 cell_of(Int3 finest) const {
    return Int3{finest.x >> coarsening.x, finest.y >> coarsening.y, finest.z >> coarsening.z} - corner;
  }
  template <class Real>
  [[nodiscard]] HOST_DEVICE Vec3<Real> from_finest(Vec3<Real> point) const {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (coarsening[axis] > 0) point[axis] = (point[axis] + Real{0.5}) / static_cast<Real>(stride()) - Real{0.5};
    }
    return point - corner.as<Real>();
  }
  [[nodiscard]] Double3 to_finest(Double3 point) const {
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = (point[axis] + corner[axis] + 0.5) * (1 << coarsening[axis]) - 0.5;
    return point;
  }
};

// The cells of one box that are not in another, which lies inside it.
struct Shell {
  CellBox outer;
  CellBox inner;

  [[nodiscard]] HOST_DEVICE Index count() const { return cell_count(outer.cells) - cell_count(inner.cells); }

  // First those below and above the inner box, then those beside it along y, then along x.
  [[nodiscard]] HOST_DEVICE Int3 cell(Index item) const {
    auto i = static_cast<std::uint32_t>(item);
    CellBox part = outer;
    Int3 p;
    UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      Int3 size = part.cells;
      size[axis] -= inner.cells[axis];
      const auto count = static_cast<std::uint32_t>(cell_count(size));
      if (i < count) {
        const std::uint32_t row = i / size.x;
        p = part.corner + Vec3<std::uint32_t>{i - row * size.x, row % size.y, row / size.y}.as<int>();
        if (p[axis] >= inner.corner[axis]) p[axis] += inner.cells[axis];
        break;
      }
      i -= count;
      part.corner[axis] = inner.corner[axis];
      part.cells[axis] = inner.cells[axis];
    }
    return p;
  }
};

}  // namespace dynascope::fluid
