// Builds the neighbour lists: sorts the grains by cell, removes those that have left, finds their neighbours, and
// transfers the contact history.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/sort.h"
#include "kernels/core/work_list.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

// The cell list's grid. A cell is at least as wide as the cutoff between two small grains; larger grains search more
// cells.
struct CellGrid {
  SimulationBox box;
  Int3 counts;
  float small;  // the radius up to which a grain is small
  float width;  // at least

  // A pair is listed once: by the larger grain or, among small ones, by the later.
  [[nodiscard]] HOST_DEVICE bool owns_pair(int i, float radius, int j, float other_radius) const {
    return max(radius, small) == max(other_radius, small) ? i > j : radius > other_radius;
  }

  [[nodiscard]] HOST_DEVICE Int3 cell_of(const Position& position) const {
    Int3 cell;
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<int>(box.scaled_coordinate(position, axis) * counts[axis] >> 32);
    return cell;
  }
};

// The mass is in fixed point, so that it does not depend on the order of adding.
struct Removals {
  Index removed = 0;
  Index lost = 0;
  Index mass = 0;

  HOST_DEVICE void merge(const Removals& other) {
    removed += other.removed;
    lost += other.lost;
    mass += other.mass;
  }
};

// Grains that have left the domain sort last.
struct KeyByCell {
  using Result = Removals;
  Grains grains;
  CellGrid cells;
  double per_mass;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Int3 cell = cells.cell_of(grains.positions[i]);
    const bool is_lost = grains.tags[i].fate == Fate::Lost;
    const bool stays = grains.tags[i].fate == Fate::Stays && contains(cells.counts, cell);
    if (!stays)
      result.merge(
          {is_lost ? 0 : 1, is_lost ? 1 : 0, is_lost ? 0 : static_cast<Index>(grains.spins[i].mass * per_mass)});
    out.keys[i] = stays ? cell_index(cells.counts, cell) : cell_count(cells.counts);
    out.values[i] = static_cast<int>(i);
  }
};

struct Reorder {
  Grains from;
  Grains to;
  const int* old_of_new;
  Index remaining;
  int* new_of_old;
  Position* reference_positions;

  HOST_DEVICE void operator()(Index i) const {
    const int old = old_of_new[i];
    new_of_old[old] = i < remaining ? static_cast<int>(i) : kNone;
    if (i >= remaining) return;
    const Position position = from.positions[old];
    const Tag tag = from.tags[old];
    const Motion motion = from.motions[old];
    const Spin spin = from.spins[old];
    reference_positions[i] = {position.fixed, tag.is_fixed != 0 ? 0 : position.radius};
    to.positions[i] = position;
    to.motions[i] = motion;
    to.spins[i] = spin;
    to.tags[i] = tag;
    if (from.orientations != nullptr) to.orientations[i] = from.orientations[old];
  }
};

struct FindCellStarts {
  const std::uint64_t* keys;
  Index count;
  int* starts;

  HOST_DEVICE void operator()(Index cell) const {
    Index low = 0;
    for (Index left = count; left > 0; left /= 2)
      low += static_cast<Index>(keys[low + (left - 1) / 2]) < cell ? (left + 1) / 2 : 0;
    starts[cell] = static_cast<int>(low);
  }
};

struct EmitPairs {
  using Item = Pair;
  Grains grains;
  CellGrid cells;
  const int* starts;
  float skin;

  // Calls visit(first, last) for the runs of cells within `span` of one along an axis, each cell once.
  template <class Visit>
  HOST_DEVICE void around(Int3 cell, int axis, int span, Visit visit) const {
    const int count = cells.counts[axis];
    const bool is_periodic = cells.box.is_periodic[axis] != 0;
    const bool is_whole = is_periodic && 2 * span >= count - 1;
    const int low = is_whole ? 0 : cell[axis] - span;
    const int high = is_whole ? count - 1 : cell[axis] + span;
    for (int run = 0; run < (is_periodic && (low < 0 || high >= count) ? 2 : 1); ++run) {
      const int shift = low < 0 ? run * count : -run * count;
      visit(max(low + shift, 0), min(high + shift, count - 1));
    }
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index index, Emit emit) const {
    const auto i = static_cast<int>(index);
    const Position position = grains.positions[i];
    const Int3 cell = cells.cell_of(position);
    const bool is_small = position.radius <= cells.small;
    const bool is_fixed = grains.tags[i].is_fixed != 0;
    const int span = is_small ? 1 : static_cast<int>((2 * position.radius + skin) / cells.width) + 1;
    const auto search = [&](int first, int end) {
      const auto is_near = [&](int k) {
        const Position other = grains.positions[first + k];
        const Float3 separation = cells.box.displacement(position, other);
        const float cutoff = position.radius + other.radius + skin;
        return dot(separation, separation) < cutoff * cutoff;
      };
      for_each_if(end - first, is_near, [&](int k) {
        const int j = first + k;
        if (!cells.owns_pair(i, position.radius, j, grains.positions[j].radius) ||
            (is_fixed && grains.tags[j].is_fixed != 0))
          return;
        emit(grains.tags[i].id < grains.tags[j].id ? Pair{i, j} : Pair{j, i});
      });
    };
    const auto search_row = [&](int y, int z) {
      if (is_small && (z > cell.z || (z == cell.z && y > cell.y))) return;
      around(cell, 0, span, [&](int first, int last) {
        const int end = starts[cell_index(cells.counts, {last, y, z}) + 1];
        search(starts[cell_index(cells.counts, {first, y, z})], is_small ? min(end, i) : end);
      });
    };
    around(cell, 2, span, [&](int low_z, int high_z) {
      for (int z = low_z; z <= high_z; ++z) {
        around(cell, 1, span, [&](int low_y, int high_y) {
          for (int y = low_y; y <= high_y; ++y) search_row(y, z);
        });
      }
    });
  }
};

struct EmitWallContacts {
  using Item = WallContact;
  Grains grains;
  Walls walls;
  float skin;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (grains.tags[i].is_fixed != 0) return;
    walls.for_each_near(grains.box.position(grains.positions[i]), grains.positions[i].radius + skin,
                        [&](int facet) { emit({facet, walls.states[walls.facets[facet].frame].is_new ? 1 : 0}); });
  }
};

struct EmitGrainsNearWalls {
  using Item = int;
  RowsView<WallContact> contacts;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (contacts.length(i) > 0) emit(static_cast<int>(i));
  }
};

struct TransferPairHistory {
  Grains grains;
  CellGrid cells;
  Pairs from;
  Pairs to;
  const Index* ends;
  const int* new_of_old;

  // Another thread may be setting the pair's contact flag, but its grain indices do not change.
  static HOST_DEVICE Pair peek(Pair& pair) {
#ifdef __CUDA_ARCH__
    return pair;
#else
    return atomic_read(pair);
#endif
  }

  HOST_DEVICE void operator()(Index p) const {
    const Pair was = from.items[p];
    if (!was.in_contact() && (!grains.has_polyhedra || from.shears[p] == Float3{})) return;
    const int i = new_of_old[was.first()];
    const int j = new_of_old[was.second()];
    if (i == kNone || j == kNone) return;
    const int owner = cells.owns_pair(i, grains.positions[i].radius, j, grains.positions[j].radius) ? i : j;
    for (Index n = owner == 0 ? 0 : ends[owner - 1]; n < ends[owner]; ++n) {
      const Pair found = peek(to.items[n]);
      if (found.first() != i || found.second() != j) continue;
      to.shears[n] = from.shears[p];
      if (from.couples != nullptr) to.couples[n] = from.couples[p];
      atomic_write(to.items[n], Pair(i, j, was.in_contact()));
      return;
    }
  }
};

struct TransferWallHistory {
  RowsView<WallContact> from;
  RowsView<WallContact> to;
  const int* near_grains;
  const int* old_of_new;
  Index listed;  // the old number of grains; those beyond it are new

  HOST_DEVICE void operator()(Index near) const {
    const int i = near_grains[near];
    const int old = old_of_new[i];
    if (old >= listed) return;
    for (Index k = from.first(old); k < from.ends[old]; ++k) {
      for (Index n = to.first(i); n < to.ends[i]; ++n) {
        if (to.items[n].facet == from.items[k].facet) to.items[n] = from.items[k];
      }
    }
  }
};

}  // namespace dynascope::granular
