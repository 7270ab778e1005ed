#include <cstring>
#include <utility>

#include "kernels/core/launch.h"
#include "kernels/core/vectorised.h"
#include "kernels/fluid/stream_collide.h"

namespace dynascope::fluid {
namespace {

template <int Width>
struct PackOf {
  typedef float Type __attribute__((vector_size(Width * sizeof(float))));  // NOLINT(modernize-use-using): GCC needs it
};

// One row of cells: for each direction, the row of slots that it reads and writes.
template <Scheme Terms, Layout From, int Width>
struct Row {
  using Pack = typename PackOf<Width>::Type;
  // Nineteen streams are more than the hardware's prefetcher follows well.
  static constexpr int kPrefetchAhead = 64;

  float* slots[kDirections];
  int size;

  static constexpr int shift(int direction) { return From == Layout::Settled ? 0 : -velocity_of(direction).x; }

  Row(Populations populations, int y, int z) : size(populations.cells.x) {
    populations.layout = From;
    UNROLL
    for (int i = 0; i < kDirections; ++i) slots[i] = &populations.arriving({-shift(i), y, z}, i);
  }

  // Moves every lane `By` places up, and those that fall off the end round to the other.
  template <int By, int... Lane>
  static Pack rotated(Pack pack, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(pack, pack, (Lane - By + Width) % Width...);
  }

  // A whole pack. `End` is -1 for the row's first and +1 for its last: there one slot of each direction that is
  // shifted that way lies at the row's other end.
  template <int End>
  void step_whole(int x, const Collision& collision) const {
    constexpr auto kLanes = std::make_integer_sequence<int, Width>();
    constexpr int kOuterLane = End < 0 ? 0 : Width - 1;
    const int across = End < 0 ? size - 1 : 0;
    Pack f[kDirections];
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      __builtin_prefetch(slots[i] + x + kPrefetchAhead, 1);
      const bool wraps = End != 0 && shift(i) == End;
      std::memcpy(&f[i], slots[i] + x + (wraps ? 0 : shift(i)), sizeof(Pack));
      if (!wraps) continue;
      f[i] = rotated<-End>(f[i], kLanes);
      f[i][kOuterLane] = slots[i][across];
    }
    collide<Terms>(f, collision);
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      Pack leaving = f[opposite(i)];
      const bool wraps = End != 0 && shift(i) == End;
      if (wraps) {
        slots[i][across] = leaving[kOuterLane];
        leaving[kOuterLane] = slots[i][x + Width - 1 - kOuterLane];  // the neighbouring pack's slot stays as it is
        leaving = rotated<End>(leaving, kLanes);
      }
      std::memcpy(slots[i] + x + (wraps ? 0 : shift(i)), &leaving, sizeof(Pack));
    }
  }

  // A pack that the row does not fill, or that is the whole row.
  void step_part(int x, const Collision& collision) const {
    const int lanes = lesser(Width, size - x);
    Pack f[kDirections] = {};
    for (int i = 0; i < kDirections; ++i) {
      for (int k = 0; k < lanes; ++k) f[i][k] = slots[i][wrapped(x + k + shift(i), size)];
    }
    collide<Terms>(f, collision);
    for (int i = 0; i < kDirections; ++i) {
      for (int k = 0; k < lanes; ++k) slots[i][wrapped(x + k + shift(i), size)] = f[opposite(i)][k];
    }
  }

  void step(const Collision& collision) const {
    int x = 0;
    if constexpr (From == Layout::Departing) {
      if (size <= Width) return step_part(0, collision);
      step_whole<-1>(0, collision);
      for (x = Width; x + Width < size; x += Width) step_whole<0>(x, collision);
      if (x + Width == size) return step_whole<1>(x, collision);
    } else {
      for (; x + Width <= size; x += Width) step_whole<0>(x, collision);
    }
    if (x < size) step_part(x, collision);
  }
};

template <Scheme Terms, Layout From>
void step_rows(const Executor& executor, const Populations& populations, const Collision& shared) {
  const Int3 cells = populations.cells;
  const int rows = cells.y * cells.z;
  const int shares = cell_count(cells) >= kParallelFrom ? executor.threads() : 1;
#pragma omp parallel for num_threads(shares)
  for (int share = 0; share < shares; ++share) {
    run_vectorised([&](auto lanes) {
      const Collision collision = shared;  // a local copy cannot alias the populations
      const auto last = static_cast<int>(Index{rows} * (share + 1) / shares);
      for (auto row = static_cast<int>(Index{rows} * share / shares); row < last; ++row) {
        Row<Terms, From, lanes()>(populations, row % cells.y, row / cells.y).step(collision);
      }
    });
  }
}

}  // namespace

void stream_collide_cpu(Executor& executor, const Populations& populations, const Collision& collision) {
  with_variant(scheme_of(collision), populations.layout,
               [&](auto terms, auto from) { step_rows<terms(), from()>(executor, populations, collision); });
}

}  // namespace dynascope::fluid
