// Builds the lists of boundary cells and links, and transfers their values when the body has moved.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/wall_kernels.h"

namespace dynascope::fluid {

// Lists the boundary cells inside the voxels' box, a piece of a row per item; or those outside it, a row per item.
struct ListWallCells {
  using Item = WallCell;
  enum class Which : std::uint8_t { InBox, WithWalls, Open };
  static constexpr int kPiece = 32;
  LatticeGrid grid;
  Voxels voxels;
  Which which;
  Boundary min_open_kind;  // a cell is open if it touches no face of an earlier kind

  [[nodiscard]] HOST_DEVICE bool is_open(Int3 p) const {
    for (int side = 0; side < 6; ++side) {
      const Boundary face = grid.faces.crossed(grid.cells, p + unit_step(side / 2) * (side % 2 == 0 ? -1 : 1));
      if (face != Boundary::Periodic && face < min_open_kind) return false;
    }
    return true;
  }

  [[nodiscard]] HOST_DEVICE Int3 pieces() const {
    if (which != Which::InBox) return {1, grid.cells.y, grid.cells.z};
    return {ceil_div(voxels.cells.x, kPiece), voxels.cells.y, voxels.cells.z};
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const bool in_box = which == Which::InBox;
    Int3 p = cell_at(pieces(), i);
    int past = grid.cells.x;
    int stride = 1;
    if (in_box) {
      past = voxels.corner.x + min((p.x + 1) * kPiece, voxels.cells.x);
      p = voxels.corner + Int3{p.x * kPiece, p.y, p.z};
    } else if (past > 2 && grid.faces.cut_directions(grid.cells, {1, p.y, p.z}) == 0) {
      stride = past - 1;
    }
    for (; p.x < past; p.x += stride) {
      if (!in_box && (voxels.in_box(p) || is_open(p) != (which == Which::Open))) continue;
      const std::uint32_t word = in_box ? voxels.word(p) : Voxels::kOutside;
      const std::uint32_t cut = (word | grid.faces.cut_directions(grid.cells, p)) & moving_directions(grid.dimensions);
      const Vec3<std::uint16_t> at = p.as<std::uint16_t>();
      if (cut != 0) emit(WallCell{at.x, at.y, at.z, (word & Voxels::kOutside) == 0, false, cut});
    }
  }
};

struct ListLinks {
  using Item = Link;
  LatticeGrid grid;
  Voxels voxels;
  const WallCell* cells;

  [[nodiscard]] HOST_DEVICE Link link(Int3 p, int out) const {
    const Int3 c = velocity_of(out);
    const Boundary face = grid.faces.crossed(grid.cells, p + c);
    if (face == Boundary::Periodic) {
      const bool is_drawn = (voxels.at(wrapped(p + c, grid.cells)) & Voxels::kMasked) != 0;
      return Link::to(Boundary::Body, is_drawn ? kDrawnBody : 0);
    }
    if (face != Boundary::Slip) return Link::to(face);
    // Specular reflection would carry the population through a body that touches the face, so it bounces back.
    const int along = direction_of(grid.faces.tangential_part(grid.cells, p, c));
    return Link::to(along != 0 && has_direction(voxels.at(p), along) ? Boundary::Wall : face);
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    for (std::uint32_t rest = cells[i].is_solid ? 0 : cells[i].cut; rest != 0; rest &= rest - 1)
      emit(link(cells[i].position(), lowest_bit(rest)));
  }
};

// Sets the wall distance at both ends of each crossed edge to that of the nearest triangle.
struct SetLinkFractions {
  Int3 cells;
  const mesh::Crossing* crossings;
  WallList list;

  HOST_DEVICE void keep_nearest(Int3 p, int out, Link link) const {
    const Index cell = list.find(p);
    if (!list.cells[cell].is_solid) atomic_min(list.links.items[list.link_of(cell, out)].word, link.word);
  }

  HOST_DEVICE void operator()(Index i) const {
    const mesh::Crossing crossing = crossings[i];
    const Int3 p{crossing.x, crossing.y, crossing.z};
    keep_nearest(p, forward(crossing.edge), Link::to_body(crossing.body, crossing.fraction));
    keep_nearest(wrapped(p + velocity_of(forward(crossing.edge)), cells), backward(crossing.edge),
                 Link::to_body(crossing.body, 1 - crossing.fraction));
  }
};

// Links that were there before the body moved keep their values. A cell is fresh if it was solid, or if a wall that
// was near on one side is now near on the other.
struct TransferLinkHistory {
  WallList before;
  WallList now;

  static HOST_DEVICE std::uint32_t near_walls(const WallList& list, Index cell) {
    std::uint32_t near = 0;
    list.for_each_link(
        cell, [&](int out, Index at) { near |= list.links.items[at].fraction() < 0.5F ? direction_bit(out) : 0; });
    return near;
  }

  HOST_DEVICE void operator()(Index i) const {
    const Index old = before.find(now.cells[i].position());
    if (old < 0 || now.cells[i].is_solid) return;
    const std::uint32_t was = near_walls(before, old);
    const std::uint32_t is = near_walls(now, i);
    constexpr std::uint32_t kForwards = 0xAAAAAAAAU;
    const std::uint32_t left = was & ~is;
    const std::uint32_t facing = (left & kForwards) << 1U | (left & ~kForwards) >> 1U;
    now.cells[i].is_fresh = before.cells[old].is_solid || (facing & is & ~was) != 0;
    if (now.cells[i].is_fresh) return;
    now.for_each_link(i, [&](int out, Index at) {
      if (has_direction(before.cells[old].cut, out)) now.previous[at] = before.previous[before.link_of(old, out)];
    });
  }
};

// A fresh cell moves with the wall, and takes its pressure and stress from the neighbours on its new side.
struct RefillFreshCells {
  FlowView flow;
  WallList list;
  BoundaryConditions conditions;

  HOST_DEVICE void operator()(Index i) const {
    const WallCell cell = list.cells[list.first_own + i];
    if (!cell.is_fresh) return;
    CellState<float> mean;
    float total = 0;
    for (std::uint32_t rest = ~cell.cut & moving_directions(flow.dimensions); rest != 0; rest &= rest - 1) {
      const int direction = lowest_bit(rest);
      const Int3 neighbour = wrapped(cell.position() + velocity_of(direction), flow.cells);
      const Index listed = list.find(neighbour);
      if (listed >= 0 && list.cells[listed].is_fresh) continue;
      const CellState<float> other = flow.read(neighbour);
      const float weight = weight_of(direction, flow.dimensions);
      total += weight;
      const auto blend = [share = weight / total](float& sum, float term) { sum += share * (term - sum); };
      blend(mean.density, other.density);
      blend(mean.stress.xx, other.stress.xx);
      blend(mean.stress.yy, other.stress.yy);
      blend(mean.stress.zz, other.stress.zz);
      blend(mean.stress.xy, other.stress.xy);
      blend(mean.stress.xz, other.stress.xz);
      blend(mean.stress.yz, other.stress.yz);
    }
    mean.velocity = conditions.surface_velocity(cell.position().as<float>());
    flow.write(cell.position(), mean);
  }
};

// Lists are in the grid's order, so a rank's cells are contiguous.
struct FindOwnCells {
  struct Result {
    Index first = 0;
    Index count = 0;
    HOST_DEVICE void merge(const Result& other) {
      first += other.first;
      count += other.count;
    }
  };

  const WallCell* cells;
  Slab own;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    result.merge({own.part(0, own.first).holds(cells[i].position()), own.holds(cells[i].position())});
  }
};

struct MarkOutlet {
  Int3 cells;
  Voxels voxels;
  std::uint8_t* is_open;

  HOST_DEVICE void operator()(Index i) const {
    is_open[i] = voxels.solid({cells.x - 1, static_cast<int>(i) % cells.y, static_cast<int>(i) / cells.y}) ? 0 : 1;
  }
};

}  // namespace dynascope::fluid
