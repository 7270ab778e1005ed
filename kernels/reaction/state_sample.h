// The data from which the time step is chosen: each species' extremes, and a sample of cells.
#pragma once

#include "kernels/reaction/arguments.h"

namespace dynascope::reaction {

// A field with a value beyond this has blown up.
constexpr double kBlowUpThreshold = 1e30;
constexpr Index kNoCell = Index{1} << 62U;

// Of equal values, the first cell counts.
template <class T>
struct Extremes {
  T low = T(kBlowUpThreshold);
  T high = T(-kBlowUpThreshold);
  Index at_low = kNoCell;
  Index at_high = kNoCell;
  Index first_diverged = kNoCell;

  // Cells must come in rising order.
  HOST_DEVICE void add(T value, Index cell) {
    if (value >= low && value <= high) return;
    merge(std::fabs(value) < T(kBlowUpThreshold) ? Extremes{value, value, cell, cell}
                                                 : Extremes{.first_diverged = cell});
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
    first_diverged = min(first_diverged, other.first_diverged);
  }
};

constexpr int kSampleCells = 64;

HOST_DEVICE int sample_count(const Layout& layout, int samples) {
  return (1 << layout.dimensions) + static_cast<int>(min<Index>(samples, cell_count(layout.cells)));
}

// The grid's corners, and then `samples` others. Multiples of the golden ratio cover the grid evenly, and each step
// samples different cells.
HOST_DEVICE Index sampled_cell(const Layout& layout, Index step, int samples, int number) {
  const Int3 last = layout.cells - Int3{1, 1, 1};
  const int past_corners = number - (1 << layout.dimensions);
  if (past_corners < 0)
    return cell_index(layout.cells, {number % 2 * last.x, number / 2 % 2 * last.y, number / 4 * last.z});
  const Index count = cell_count(layout.cells);
  if (count <= samples) return past_corners;
  const std::uint64_t fraction = static_cast<std::uint64_t>(step * samples + past_corners) * 0x9E3779B97F4A7C15U;
  return static_cast<Index>(static_cast<double>(fraction >> 12U) * 0x1p-52 * static_cast<double>(count));
}

// Everything that StepControl needs from a 2D state with a five-point stencil. A batched launch writes one to the host
// for each run. It is about fifty times smaller than the state.
template <class T>
struct StateSample {
  static constexpr int kStar = 5;
  // Each species' lowest and highest, and then the sample.
  static constexpr int kMaxCells = 2 * kMaxSpecies + 4 + kSampleCells;

  Extremes<T> extremes[kMaxSpecies];
  int cells[kMaxCells];
  T values[kMaxCells * kMaxSpecies * kStar];

  static HOST_DEVICE int cell_count(const Layout& layout, int species) {
    return 2 * species + sample_count(layout, kSampleCells);
  }
  // Where a tap of its nth cell is among the values.
  static HOST_DEVICE int place_of(int nth, Tap tap, int species) {
    return (nth * species + tap.plane) * kStar + 2 + tap.offset.x + 2 * tap.offset.y;
  }

  // From the inputs of `state`. `at_extremes` are its first cells.
  HOST_DEVICE void fill(int place, const Arguments<T>& state, int species, const int* at_extremes) {
    const int nth = place / kStar / species;
    const int from_centre = place % kStar - 2;
    const Index cell = nth < 2 * species ? at_extremes[nth]
                                         : sampled_cell(state.layout, state.last_step, kSampleCells, nth - 2 * species);
    const Tap tap{place / kStar % species, {from_centre % 2, from_centre / 2, 0}};
    values[place] = read_tap(state, tap, cell_at(state.layout.cells, cell));
    if (place % (kStar * species) == 0) cells[nth] = static_cast<int>(cell);
  }
};

}  // namespace dynascope::reaction
