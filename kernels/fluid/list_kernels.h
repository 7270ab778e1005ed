// Builds the lists of boundary cells and links, and transfers their values when the body has moved.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/wall_kernels.h"

namespace dynascope::fluid {

// Lists the boundary cells inside the moving box, a piece of a row per item; or those outside it, a row per item.
struct ListWallCells {
  using Item = WallCell;
  enum class Which : std::uint8_t { InBox, WithWalls, Open };
  static constexpr int kPiece = 32;
  LatticeGrid grid;
  Voxels voxels;
  Voxels box;
  bool has_background;  // bodies outside the box
  Which which;
  Boundary min_open_kind;  // a cell is open if it touches no face of an earlier kind
  Voxels vessels{};

  [[nodiscard]] HOST_DEVICE bool is_open(Int3 p) const {
    for (int side = 0; side < 6; ++side) {
      const Boundary face = grid.faces.crossed(grid.cells, p + unit_step(side / 2) * (side % 2 == 0 ? -1 : 1));
      if (face != Boundary::Periodic && face < min_open_kind) return false;
    }
    return true;
  }

  [[nodiscard]] HOST_DEVICE Int3 pieces() const {
    if (which != Which::InBox) return {1, grid.cells.y, grid.cells.z};
    return {ceil_div(box.cells.x, kPiece), box.cells.y, box.cells.z};
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const bool in_box = which == Which::InBox;
    Int3 p = cell_at(pieces(), i);
    int past = grid.cells.x;
    int stride = 1;
    if (in_box) {
      past = box.corner.x + min((p.x + 1) * kPiece, box.cells.x);
      p = box.corner + Int3{p.x * kPiece, p.y, p.z};
    } else if (!has_background && past > 2 && grid.faces.cut_directions(grid.cells, {1, p.y, p.z}) == 0) {
      stride = past - 1;
    }
    for (; p.x < past; p.x += stride) {
      const std::uint32_t word = voxels.at(p);
      if (!in_box && (box.in_box(p) || (word == Voxels::kOutside && is_open(p)) != (which == Which::Open))) continue;
      const std::uint32_t cut = (word | grid.faces.cut_directions(grid.cells, p)) & moving_directions(grid.dimensions);
      const Vec3<std::uint16_t> at = p.as<std::uint16_t>();
      const bool is_solid = (word & Voxels::kOutside) == 0;
      if (cut == 0 || (is_solid && grid.is_sparse && !block_has_fluid(vessels, grid.cells, p))) continue;
      emit(WallCell{at.x, at.y, at.z, is_solid, false, cut});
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

// Sets the wall distance and the body at both ends of each crossed edge to those of the nearest triangle. A second pass
// can then set its normal.
struct SetLinkFractions {
  LatticeGrid grid;
  const mesh::Crossing* crossings;
  WallList list;
  Voxels box;
  bool in_box;  // which side of the box the list is for
  bool sets_normals;

  HOST_DEVICE void keep_nearest(Int3 p, int out, Link link, mesh::PackedNormal normal = {}) const {
    const Index cell = box.in_box(p) == in_box ? list.find(p) : -1;
    if (cell < 0 || list.cells[cell].is_solid || !has_direction(list.cells[cell].cut, out)) return;
    const Index at = list.link_of(cell, out);
    if (!sets_normals) atomic_max(list.links.items[at].word, link.word);
    if (sets_normals && list.links.items[at].word == link.word) atomic_max(list.normals[at], normal.bits);
  }

  // A centre on a triangle is solid. The links to it that lie in the triangle's plane cross nothing, but are its
  // body's.
  HOST_DEVICE void claim_links_to(Int3 p, int body) const {
    for (int d = 1; d < directions_in(grid.dimensions); ++d) {
      if (grid.faces.crossed(grid.cells, p + velocity_of(d)) == Boundary::Periodic)
        keep_nearest(wrapped(p + velocity_of(d), grid.cells), opposite(d), Link::to(Boundary::Body, body));
    }
  }

  HOST_DEVICE void operator()(Index i) const {
    const mesh::Crossing crossing = crossings[i];
    const Int3 p{crossing.x, crossing.y, crossing.z};
    const Int3 beyond = wrapped(p + velocity_of(forward(crossing.edge)), grid.cells);
    keep_nearest(p, forward(crossing.edge), Link::to_body(crossing.body, crossing.fraction), crossing.normal);
    keep_nearest(beyond, backward(crossing.edge), Link::to_body(crossing.body, 1 - crossing.fraction), crossing.normal);
    if (crossing.body != 0 && (crossing.fraction == 0 || crossing.fraction == 1))
      claim_links_to(crossing.fraction == 0 ? p : beyond, crossing.body);
  }
};

// A link into a pocket that the flood fill did not reach meets no triangle. It goes to the cell's nearest body.
struct AssignUnmetLinks {
  WallList list;

  HOST_DEVICE void operator()(Index i) const {
    const int body = list.nearest_body(i);
    list.for_each_link(i, [&](int /*out*/, Index at) {
      if (list.links.items[at].word == Link::to(Boundary::Body).word)
        list.links.items[at] = Link::to(Boundary::Body, body);
    });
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

// Calls blend(position, share) for the neighbours on a fresh cell's new side. Moving a value by each share towards
// theirs makes it their weighted mean.
template <class Blend>
HOST_DEVICE void blend_neighbours(const WallList& list, WallCell cell, Int3 cells, int dimensions, Blend blend) {
  float total = 0;
  for (std::uint32_t rest = ~cell.cut & moving_directions(dimensions); rest != 0; rest &= rest - 1) {
    const int direction = lowest_bit(rest);
    const Int3 neighbour = wrapped(cell.position() + velocity_of(direction), cells);
    const Index listed = list.find(neighbour);
    if (listed >= 0 && list.cells[listed].is_fresh) continue;
    total += weight_of(direction, dimensions);
    blend(neighbour, weight_of(direction, dimensions) / total);
  }
}

// A fresh cell moves with the wall, and takes its pressure and stress from the neighbours on its new side.
struct RefillFreshCells {
  FlowView flow;
  WallList list;
  BoundaryConditions conditions;

  HOST_DEVICE void operator()(Index i) const {
    const WallCell cell = list.cells[list.first_own + i];
    if (!cell.is_fresh) return;
    CellState<float> mean;
    blend_neighbours(list, cell, flow.cells, flow.dimensions, [&](Int3 neighbour, float share) {
      const CellState<float> other = flow.read(neighbour);
      const auto blend = [share](float& sum, float term) { sum += share * (term - sum); };
      blend(mean.density, other.density);
      blend(mean.stress.xx, other.stress.xx);
      blend(mean.stress.yy, other.stress.yy);
      blend(mean.stress.zz, other.stress.zz);
      blend(mean.stress.xy, other.stress.xy);
      blend(mean.stress.xz, other.stress.xz);
      blend(mean.stress.yz, other.stress.yz);
    });
    mean.velocity = conditions.surface_velocity(list.nearest_body(list.first_own + i), cell.position().as<float>());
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
