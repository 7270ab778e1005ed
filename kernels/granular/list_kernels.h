// Remakes the lists: sorts the grains by cell, drops those that have left, finds what each is near, and carries the
// contacts' springs over.
#pragma once

#include "kernels/core/sort.h"
#include "kernels/granular/step_kernels.h"

namespace dynascope::granular {

// Cells are no narrower than the longest reach between two grains.
struct Cells {
  Space space;
  Int3 counts;

  [[nodiscard]] HOST_DEVICE Int3 of(const Place& place) const {
    Int3 cell;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) cell[axis] = static_cast<int>(space.across(place, axis) * counts[axis] >> 32);
    return cell;
  }
};

// Masses are in whole units, so that the ledger does not depend on the order of adding.
struct Departures {
  Index removed = 0;
  Index lost = 0;
  Index mass = 0;

  HOST_DEVICE void merge(const Departures& other) {
    removed += other.removed;
    lost += other.lost;
    mass += other.mass;
  }
};

// Those that have left sort last.
struct KeyByCell {
  using Result = Departures;
  Grains grains;
  Cells cells;
  double per_mass;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Int3 cell = cells.of(grains.places[i]);
    const bool is_lost = grains.tags[i].is_lost != 0;
    const bool stays = !is_lost && contains(cells.counts, cell);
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
  Index staying;
  int* new_of_old;
  Place* anchors;

  HOST_DEVICE void operator()(Index i) const {
    const int old = old_of_new[i];
    new_of_old[old] = i < staying ? static_cast<int>(i) : kNone;
    if (i >= staying) return;
    to.places[i] = anchors[i] = from.places[old];
    to.motions[i] = from.motions[old];
    to.spins[i] = from.spins[old];
    to.tags[i] = from.tags[old];
    if (from.poses != nullptr) to.poses[i] = from.poses[old];
  }
};

struct FindCellStarts {
  const std::uint64_t* keys;
  Index count;
  int* starts;

  HOST_DEVICE void operator()(Index cell) const {
    Index low = 0;
    for (Index high = count; low < high;) {
      const Index middle = (low + high) / 2;
      if (static_cast<Index>(keys[middle]) < cell) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[cell] = static_cast<int>(low);
  }
};

struct EmitNeighbours {
  using Item = Neighbour;
  const Place* places;
  Cells cells;
  const int* starts;
  float skin;

  // Calls visit(first, last) for the runs of cells next to one along an axis, each cell once.
  template <class Visit>
  HOST_DEVICE void around(Int3 cell, int axis, Visit visit) const {
    const int count = cells.counts[axis];
    const int own = cell[axis];
    const bool wraps = cells.space.is_periodic[axis] != 0 && count > 2 && (own == 0 || own == count - 1);
    for (int run = 0; run < (wraps ? 2 : 1); ++run)
      visit(run == 0 ? greater(own - 1, 0) : count - 1 - own, run == 0 ? lesser(own + 1, count - 1) : count - 1 - own);
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const Place place = places[i];
    const Int3 cell = cells.of(place);
    const auto search_row = [&](int y, int z) {
      around(cell, 0, [&](int first, int last) {
        const int end = starts[cell_index(cells.counts, {last, y, z}) + 1];
        for (int j = starts[cell_index(cells.counts, {first, y, z})]; j < end; ++j) {
          const Place other = places[j];
          const Float3 apart = cells.space.between(place, other);
          const float reach = place.radius + other.radius + skin;
          if (j != i && dot(apart, apart) < reach * reach) emit({j, 0, {}});
        }
      });
    };
    around(cell, 2, [&](int low_z, int high_z) {
      for (int z = low_z; z <= high_z; ++z) {
        around(cell, 1, [&](int low_y, int high_y) {
          for (int y = low_y; y <= high_y; ++y) search_row(y, z);
        });
      }
    });
  }
};

struct EmitWallSlots {
  using Item = WallSlot;
  Grains grains;
  Walls walls;
  float skin;
  int closing_walls;  // a bit for each that has just appeared

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    walls.for_each_near(grains.space.position(grains.places[i]), grains.places[i].radius + skin,
                        [&](int facet) { emit({facet, closing_walls >> walls.facets[facet].wall & 1}); });
  }
};

struct EmitGrainsNearWalls {
  using Item = int;
  RowsView<WallSlot> slots;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (slots.length(i) > 0) emit(static_cast<int>(i));
  }
};

struct ContactArrays {
  RowsView<Neighbour> neighbours;
  Float3* couples;
  RowsView<WallSlot> wall_slots;
};

struct CarrySprings {
  ContactArrays from;
  ContactArrays to;
  const int* old_of_new;
  const int* new_of_old;
  Index listed;  // grains from here on were new

  HOST_DEVICE void operator()(Index i) const {
    const int old = old_of_new[i];
    if (old >= listed) return;
    const Index first = to.neighbours.first(i);
    const Index end = to.neighbours.ends[i];
    // The order seldom changes, so each search goes on from the last.
    for (Index k = from.neighbours.first(old), old_end = from.neighbours.ends[old], n = first; k < old_end; ++k) {
      const Neighbour was = from.neighbours.items[k];
      if (was.touches == 0 && was.shear == Float3{}) continue;
      const int other = new_of_old[was.other];
      for (Index tried = first; tried < end; ++tried, n = n + 1 == end ? first : n + 1) {
        if (to.neighbours.items[n].other != other) continue;
        to.neighbours.items[n] = {other, was.touches, was.shear};
        if (from.couples != nullptr) to.couples[n] = from.couples[k];
        break;
      }
    }
    for (Index k = from.wall_slots.first(old); k < from.wall_slots.ends[old]; ++k) {
      for (Index n = to.wall_slots.first(i); n < to.wall_slots.ends[i]; ++n) {
        if (to.wall_slots.items[n].facet == from.wall_slots.items[k].facet)
          to.wall_slots.items[n] = from.wall_slots.items[k];
      }
    }
  }
};

struct EmitPairs {
  using Item = Pair;
  RowsView<Neighbour> neighbours;
  const Tag* tags;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    for (Index k = neighbours.first(i); k < neighbours.ends[i]; ++k) {
      const int j = neighbours.items[k].other;
      if (tags[j].id < tags[i].id) continue;
      Index mirror = neighbours.first(j);
      while (neighbours.items[mirror].other != i) ++mirror;
      emit({static_cast<int>(i), static_cast<int>(k), static_cast<int>(mirror)});
    }
  }
};

}  // namespace dynascope::granular
