// Boundaries, as cut links of a periodic lattice.
//
// A step streams along every link. On each link that a wall cuts, the streamed population is then replaced by the
// boundary value. So the tunnel's faces need no extra layer of cells, and a sheet thinner than a cell blocks the flow.
#pragma once

#include "kernels/core/collect.h"
#include "kernels/fluid/stencil.h"
#include "kernels/mesh/voxel_kernels.h"

namespace dynascope::fluid {

using mesh::Voxels;

// The boundary condition on a cut link. Where a link leaves through two faces, the later kind has priority, which
// conserves mass in a lid's corner cells.
enum class Boundary : std::uint8_t {
  Periodic,
  Slip,
  Wall,
  Moving,  // with the wind: a lid or a rolling road
  Inlet,   // only on the upstream face
  Open,    // the far field: undisturbed wind
  Outlet,  // only on the downstream face
  Body,
  Opening,  // an inlet or an outlet that is an object. Its link names a point of it, in place of a body
};

struct Faces {
  Vec3<Boundary> low;
  Vec3<Boundary> high;

  [[nodiscard]] HOST_DEVICE bool periodic(int axis) const { return low[axis] == Boundary::Periodic; }
  [[nodiscard]] bool are_closed() const {
    const auto closes = [](Boundary face) { return face < Boundary::Inlet; };
    return closes(low.x) && closes(low.y) && closes(low.z) && closes(high.x) && closes(high.y) && closes(high.z);
  }

  // The boundary between the grid and a position just outside it.
  [[nodiscard]] HOST_DEVICE Boundary crossed(Int3 cells, Int3 p) const {
    Boundary met = Boundary::Periodic;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (p[axis] < 0) met = max(met, low[axis]);
      if (p[axis] >= cells[axis]) met = max(met, high[axis]);
    }
    return met;
  }

  // The directions in which faces cut a cell's links.
  [[nodiscard]] HOST_DEVICE std::uint32_t cut_directions(Int3 cells, Int3 p) const {
    std::uint32_t cut = 0;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic(axis)) continue;
      if (p[axis] == 0) cut |= directions_towards(axis, -1);
      if (p[axis] == cells[axis] - 1) cut |= directions_towards(axis, 1);
    }
    return cut;
  }

  // The component of a link that is tangential to the faces that it crosses.
  [[nodiscard]] HOST_DEVICE Int3 tangential_part(Int3 cells, Int3 p, Int3 link) const {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int end = p[axis] + link[axis];
      if (!periodic(axis) && (end < 0 || end == cells[axis])) link[axis] = 0;
    }
    return link;
  }
};

struct LatticeGrid {
  Int3 cells;
  int dimensions;
  Faces faces;
  bool is_sparse =
      false;  // it stores only what lies in its vessels, which must stay put; for 3D moments, in closed faces

  [[nodiscard]] mesh::VoxelGrid voxel_grid() const {
    const auto passes_flow = [](Boundary face) {
      return face == Boundary::Periodic || face == Boundary::Inlet || face == Boundary::Outlet;
    };
    mesh::VoxelGrid grid{cells, dimensions};
    for (int axis = 0; axis < 3; ++axis) {
      grid.is_periodic[axis] = faces.periodic(axis);
      grid.is_open_low[axis] = passes_flow(faces.low[axis]);
      grid.is_open_high[axis] = passes_flow(faces.high[axis]);
    }
    return grid;
  }
};

// Bodies are numbered from 0, and the drawn obstacles come after all of them.
constexpr int kDrawnBody = 0xFFFF;

// One cut link of a cell. A larger word means a nearer wall or, of two that are equally near, the later body.
struct Link {
  static constexpr std::uint32_t kNoFraction = 0xFFFFFF;
  std::uint64_t word;

  static HOST_DEVICE Link to(Boundary kind, int body = 0, std::uint32_t steps = kNoFraction) {
    return {std::uint64_t{kNoFraction - steps} << 32U | static_cast<std::uint32_t>(body) << 4U |
            static_cast<std::uint32_t>(kind)};
  }
  static HOST_DEVICE Link to_body(int body, float fraction) {
    return to(Boundary::Body, body, min(static_cast<std::uint32_t>(fraction * 0x1p24F), kNoFraction - 1));
  }

  [[nodiscard]] HOST_DEVICE Boundary kind() const { return static_cast<Boundary>(word & 15U); }
  [[nodiscard]] HOST_DEVICE int body() const { return static_cast<int>(static_cast<std::uint32_t>(word) >> 4U); }
  [[nodiscard]] HOST_DEVICE bool meets_triangle() const { return word >> 32U != 0; }
  // The distance to the wall, as a fraction of the link's length.
  [[nodiscard]] HOST_DEVICE float fraction() const {
    return meets_triangle() ? static_cast<float>(kNoFraction - static_cast<std::uint32_t>(word >> 32U)) * 0x1p-24F
                            : 0.5F;
  }
};

HOST_DEVICE int count_bits(std::uint32_t set) {
#ifdef __CUDA_ARCH__
  return __popc(set);
#else
  return __builtin_popcount(set);
#endif
}

struct WallCell {
  std::uint16_t x, y, z;
  bool is_solid;  // a solid cell has no Links
  bool is_fresh;  // a moving wall has just passed over it
  std::uint32_t cut;

  [[nodiscard]] HOST_DEVICE Int3 position() const { return {x, y, z}; }
};

// Cells in the grid's order, each with a Link for each direction that is cut, and three values for each Link.
struct WallList {
  Index count = 0;
  WallCell* cells = nullptr;
  RowsView<Link> links{};
  float* previous = nullptr;  // the last step's value before time averaging; NaN before the first step
  float* sent = nullptr;
  float* returned = nullptr;
  // The range of cells that this rank steps.
  Index first_own = 0;
  Index own_count = count;
  // Of each link, or null.
  std::uint32_t* normals = nullptr;
  float* slips = nullptr;  // with the wall model: the link's direction times the wall's slip velocity

  [[nodiscard]] HOST_DEVICE Index link_of(Index cell, int direction) const {
    return links.first(cell) + count_bits(cells[cell].cut & (direction_bit(direction) - 1));
  }

  // -1 if the cell is not listed.
  [[nodiscard]] HOST_DEVICE Index find(Int3 p) const {
    const auto rank = [](Int3 q) { return cell_index({1 << 16, 1 << 16, 0}, q); };
    Index low = 0;
    for (Index past = count; past - low > 1;) {
      const Index middle = (low + past) / 2;
      (rank(cells[middle].position()) <= rank(p) ? low : past) = middle;
    }
    return count > 0 && cells[low].position() == p ? low : -1;
  }

  // Calls work(direction, the link's number).
  template <class Work>
  HOST_DEVICE void for_each_link(Index cell, Work work) const {
    Index link = links.first(cell);
    for (std::uint32_t rest = cells[cell].is_solid ? 0 : cells[cell].cut; rest != 0; rest &= rest - 1)
      work(lowest_bit(rest), link++);
  }

  // The body of the nearest triangle that a cell's links meet, or 0 if they meet none.
  [[nodiscard]] HOST_DEVICE int nearest_body(Index cell) const {
    Link nearest{0};
    for_each_link(cell, [&](int /*out*/, Index at) { nearest.word = max(nearest.word, links.items[at].word); });
    return nearest.meets_triangle() ? nearest.body() : 0;
  }
};

}  // namespace dynascope::fluid
