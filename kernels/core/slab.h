// Some whole layers of a grid: planes along z, or rows along y. Their cells keep their global indices.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope {

struct Slab {
  Slab() = default;
  HOST_DEVICE explicit Slab(Int3 grid, int along = 2) : cells(grid), axis(along), past(grid[along]) {}

  [[nodiscard]] HOST_DEVICE Slab part(int from, int to) const {
    Slab some = *this;
    some.first = from;
    some.past = to;
    return some;
  }
  [[nodiscard]] HOST_DEVICE int layers() const { return past - first; }
  [[nodiscard]] HOST_DEVICE bool is_whole() const { return layers() == cells[axis]; }
  [[nodiscard]] HOST_DEVICE bool holds(Int3 p) const {
    return (axis == 2 ? p.z : p.y) >= first && (axis == 2 ? p.z : p.y) < past;
  }
  [[nodiscard]] HOST_DEVICE Int3 corner() const { return unit_step(axis) * first; }
  [[nodiscard]] HOST_DEVICE Int3 size() const {
    return axis == 2 ? Int3{cells.x, cells.y, layers()} : Int3{cells.x, layers(), 1};
  }
  [[nodiscard]] HOST_DEVICE Index layer_cells() const { return Index{cells.x} * (axis == 2 ? cells.y : 1); }
  [[nodiscard]] HOST_DEVICE Index first_cell() const { return first * layer_cells(); }
  [[nodiscard]] HOST_DEVICE Index count() const { return layers() * layer_cells(); }
  // Where a layer starts in an array.
  [[nodiscard]] Index cells_before(int layer) const {
    return starts != nullptr ? starts[layer] : layer * layer_cells();
  }

  Int3 cells;
  int axis = 2;  // 1 only if the grid is flat
  int first = 0;
  int past = 0;
  const Index* starts = nullptr;  // on the host: of each layer and of the end, if the arrays leave cells out
};

}  // namespace dynascope
