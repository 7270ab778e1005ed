#include <cstring>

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

  void step_inside(int x, const Collision& collision) const {
    Pack f[kDirections];
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      __builtin_prefetch(slots[i] + x + kPrefetchAhead, 1);
      std::memcpy(&f[i], slots[i] + x + shift(i), sizeof(Pack));
    }
    collide<Terms>(f, collision);
    UNROLL
    for (int i = 0; i < kDirections; ++i) std::memcpy(slots[i] + x + shift(i), &f[opposite(i)], sizeof(Pack));
  }

  // A pack at either end, where some slots wrap round and some lanes may have no cell.
  void step_at_end(int x, const Collision& collision) const {
    const int lanes = lesser(Width, size - x);
    const auto is_whole = [&](int i) { return lanes == Width && x + shift(i) >= 0 && x + shift(i) + Width <= size; };
    Pack f[kDirections];
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      __builtin_prefetch(slots[i] + x + kPrefetchAhead, 1);
      float gathered[Width] = {};
      const bool whole = is_whole(i);
      for (int k = 0; !whole && k < lanes; ++k) gathered[k] = slots[i][wrapped(x + k + shift(i), size)];
      std::memcpy(&f[i], whole ? slots[i] + x + shift(i) : gathered, sizeof(Pack));
    }
    collide<Terms>(f, collision);
    UNROLL
    for (int i = 0; i < kDirections; ++i) {
      float scattered[Width];
      const bool whole = is_whole(i);
      std::memcpy(whole ? slots[i] + x + shift(i) : scattered, &f[opposite(i)], sizeof(Pack));
      for (int k = 0; !whole && k < lanes; ++k) slots[i][wrapped(x + k + shift(i), size)] = scattered[k];
    }
  }

  void step(const Collision& collision) const {
    constexpr int kReach = From == Layout::Settled ? 0 : 1;
    for (int x = 0; x < size; x += Width) {
      if (x >= kReach && x + Width + kReach <= size) {
        step_inside(x, collision);
      } else {
        step_at_end(x, collision);
      }
    }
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
