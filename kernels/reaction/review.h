// What a review of the time step looks at: each species' extremes, and a sample of cells.
#pragma once

#include "kernels/reaction/grid.h"

namespace dynascope::reaction {

// A field with a value beyond this has blown up.
constexpr double kLargestSound = 1e30;
constexpr Index kNowhere = Index{1} << 62U;

// Of equal values, the first cell counts.
template <class T>
struct Extremes {
  T low = T(kLargestSound);
  T high = T(-kLargestSound);
  Index at_low = kNowhere;
  Index at_high = kNowhere;
  Index first_unsound = kNowhere;

  // Cells must come in rising order.
  HOST_DEVICE void add(T value, Index cell) {
    if (value >= low && value <= high) return;
    merge(std::fabs(value) < T(kLargestSound) ? Extremes{value, value, cell, cell} : Extremes{.first_unsound = cell});
  }
  HOST_DEVICE void merge(const Extremes& other) {
    if (other.low < low || (other.low == low && other.at_low < at_low)) {
      low = other.low;
      at_low = other.at_low;
    }
    if (other.high > high || (other.high == high && other.at_high < at_high)) {
      high = other.high;
      at_high = other.at_high;
    }
    first_unsound = min(first_unsound, other.first_unsound);
  }
};

constexpr int kReviewSpread = 64;

HOST_DEVICE int sample_count(const Layout& layout, int spread) {
  return (1 << layout.dimensions) + static_cast<int>(min<Index>(spread, cell_count(layout.cells)));
}

// The grid's corners, and then `spread` others. Multiples of the golden ratio cover the grid evenly, and each step goes
// on to new cells.
HOST_DEVICE Index sampled_cell(const Layout& layout, Index step, int spread, int number) {
  const Int3 last = layout.cells - Int3{1, 1, 1};
  const int past_corners = number - (1 << layout.dimensions);
  if (past_corners < 0)
    return cell_index(layout.cells, {number % 2 * last.x, number / 2 % 2 * last.y, number / 4 * last.z});
  const Index count = cell_count(layout.cells);
  if (count <= spread) return past_corners;
  const std::uint64_t fraction = static_cast<std::uint64_t>(step * spread + past_corners) * 0x9E3779B97F4A7C15U;
  return static_cast<Index>(static_cast<double>(fraction >> 12U) * 0x1p-52 * static_cast<double>(count));
}

// All that a review needs of a 2D state whose equations read only a cell and its four neighbours. A shared launch
// leaves one on the host for each run, which is some fifty times smaller than the state.
template <class T>
struct Digest {
  static constexpr int kStar = 5;
  // Each species' lowest and highest, and then the sample.
  static constexpr int kMaxCells = 2 * kMaxSpecies + 4 + kReviewSpread;

  Extremes<T> extremes[kMaxSpecies];
  int cells[kMaxCells];
  T values[kMaxCells * kMaxSpecies * kStar];

  static HOST_DEVICE int cell_count(const Layout& layout, int species) {
    return 2 * species + sample_count(layout, kReviewSpread);
  }
  // Where a tap of its nth cell is among the values.
  static HOST_DEVICE int place_of(int nth, Tap tap, int species) {
    return (nth * species + tap.plane) * kStar + 2 + tap.offset.x + 2 * tap.offset.y;
  }

  // From the inputs of `state`. `at_extremes` are its first cells.
  HOST_DEVICE void fill(int place, const Arguments<T>& state, int species, const int* at_extremes) {
    const int nth = place / kStar / species;
    const int from_centre = place % kStar - 2;
    const Index cell = nth < 2 * species
                           ? at_extremes[nth]
                           : sampled_cell(state.layout, state.last_step, kReviewSpread, nth - 2 * species);
    const Tap tap{place / kStar % species, {from_centre % 2, from_centre / 2, 0}};
    values[place] = read_tap(state, tap, cell_at(state.layout.cells, cell));
    if (place % (kStar * species) == 0) cells[nth] = static_cast<int>(cell);
  }
};

}  // namespace dynascope::reaction
