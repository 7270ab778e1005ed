// Connected components of a thresholded grid.
//
// Each row is packed into words of 32 cells. The nodes of the union-find forest are the runs of set bits within a word,
// numbered in the grid's order, so a component's root holds its first cell, and whole runs are joined at once.
#pragma once

#include "kernels/analysis/scalars.h"
#include "kernels/core/collect.h"
#include "kernels/graph/components.h"

namespace dynascope::analysis {

using Word = std::uint32_t;
constexpr int kWordBits = 32;

HOST_DEVICE int popcount(Word bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

HOST_DEVICE Word run_starts(Word bits) { return bits & ~(bits << 1U); }

// Calls work(first bit, length) for each run.
template <class Work>
HOST_DEVICE void for_each_run(Word bits, Work work) {
  for (Word starts = run_starts(bits); starts != 0; starts &= starts - 1) {
    const int first = lowest_bit(starts);
    work(first, lowest_bit(~(std::uint64_t{bits} >> first)));
  }
}

struct Threshold {
  float level = 0;
  bool selects_below = false;

  // Positive within a feature.
  [[nodiscard]] HOST_DEVICE float excess(float value) const { return selects_below ? level - value : value - level; }
  [[nodiscard]] HOST_DEVICE bool selects(float value) const { return selects_below ? value < level : value > level; }
};

HOST_DEVICE constexpr Int3 words_for(Int3 cells) { return {ceil_div(cells.x, kWordBits), cells.y, cells.z}; }

struct MarkCells {
  Scalars scalars;
  Threshold threshold;
  Word* bits;

  HOST_DEVICE void operator()(Int3 word, Index i) const {
    const int first = word.x * kWordBits;
    const Index cell = cell_index(scalars.points, {first, word.y, word.z});
    Word marked = 0;
    for (int bit = 0; bit < min(kWordBits, scalars.points.x - first); ++bit)
      marked |= Word{threshold.selects(scalars(cell + bit))} << bit;
    bits[i] = marked;
  }
};

struct EmitRuns {
  using Item = std::uint8_t;
  const Word* bits;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    for (int run = popcount(run_starts(bits[i])); run > 0; --run) emit(0);
  }
};

struct Runs {
  Int3 cells;
  const Word* bits;
  const Index* ends;  // the end of each word's range of nodes
  int* parents;       // union-find parents; after NumberRoots, a root holds its negated label

  [[nodiscard]] HOST_DEVICE int first_node(Index word) const {
    return word == 0 ? 0 : static_cast<int>(ends[word - 1]);
  }

  // The bit must be set.
  [[nodiscard]] HOST_DEVICE int node(Index word, int bit) const {
    return first_node(word) + popcount(run_starts(bits[word]) << (kWordBits - 1 - bit)) - 1;
  }

  [[nodiscard]] HOST_DEVICE int label(Index word, int bit) const {
    const int root = parents[node(word, bit)];
    return root < 0 ? -root : -parents[root];
  }

  // Labels start at 1. The background is 0.
  [[nodiscard]] HOST_DEVICE int label_at(Int3 p) const {
    const Index word = cell_index(words_for(cells), {p.x / kWordBits, p.y, p.z});
    return (bits[word] >> p.x % kWordBits & 1U) == 0 ? 0 : label(word, p.x % kWordBits);
  }
};

struct Neighbourhood {
  Int3 periodic;  // 1 along a periodic axis
  bool includes_diagonals = false;
};

struct JoinRuns {
  Runs runs;
  Neighbourhood neighbourhood;

  // Joins a word's cells to those `shift` further along x in another row, which starts at the word `row`.
  HOST_DEVICE void join_row(Index word, int first, Word own, Index row, int shift) const {
    const graph::UnionFind sets{runs.parents};
    const Index beside = row + first / kWordBits;
    const Word others = runs.bits[beside];
    const Word touching = own & (shift < 0 ? others << 1U : others >> shift);
    for (Word starts = run_starts(touching); starts != 0; starts &= starts - 1) {
      const int bit = lowest_bit(starts);
      sets.unite(runs.node(word, bit), runs.node(beside, bit + shift));
    }
    if (shift != 0) join_across(word, first, own, row, shift);
  }

  // The same for the one cell whose neighbour is in another word, or beyond a periodic face.
  HOST_DEVICE void join_across(Index word, int first, Word own, Index row, int shift) const {
    const int bit = shift < 0 ? 0 : min(kWordBits, runs.cells.x - first) - 1;
    const int x = wrapped(first + bit + shift, runs.cells.x);
    if ((own >> bit & 1U) == 0 || (x != first + bit + shift && neighbourhood.periodic.x == 0)) return;
    const Index other = row + x / kWordBits;
    if ((runs.bits[other] >> x % kWordBits & 1U) != 0)
      graph::UnionFind{runs.parents}.unite(runs.node(word, bit), runs.node(other, x % kWordBits));
  }

  HOST_DEVICE void operator()(Int3 p, Index word) const {
    const Word own = runs.bits[word];
    if (own == 0) return;
    const int first = p.x * kWordBits;
    const int reach = neighbourhood.includes_diagonals ? 1 : 0;
    join_across(word, first, own, word - p.x, -1);
    // The neighbouring rows that precede this one: two with face connectivity, and four with diagonals.
    for (int k = 0; k < 2 + 2 * reach; ++k) {
      const Int3 wanted{0, p.y + (k == 3 ? 1 : -static_cast<int>(k != 1)), p.z - static_cast<int>(k != 0)};
      const Int3 row = wrapped(wanted, runs.cells);
      if ((row.y != wanted.y && neighbourhood.periodic.y == 0) || (row.z != wanted.z && neighbourhood.periodic.z == 0))
        continue;
      for (int shift = -reach; shift <= reach; ++shift)
        join_row(word, first, own, cell_index(words_for(runs.cells), row), shift);
    }
  }
};

struct Root {
  Index first_bit;  // the bit's index in the whole grid
  int node;
};

struct EmitRoots {
  using Item = Root;
  Runs runs;

  template <class Emit>
  HOST_DEVICE void operator()(Index word, Emit emit) const {
    int node = runs.first_node(word);
    for (Word starts = run_starts(runs.bits[word]); starts != 0; starts &= starts - 1, ++node) {
      if (runs.parents[node] == node) emit(Root{word * kWordBits + lowest_bit(starts), node});
    }
  }
};

struct NumberRoots {
  const Root* roots;
  int* parents;
  HOST_DEVICE void operator()(Index i) const { parents[roots[i].node] = -static_cast<int>(i) - 1; }
};

struct WriteLabels {
  Runs runs;
  int* labels;
  HOST_DEVICE void operator()(Int3 p, Index i) const { labels[i] = runs.label_at(p); }
};

struct Moments {
  Index cells;
  Vec3<Index> sum;  // of its cells' positions
};

// Along a periodic axis, a cell is taken at its image nearest to the component's first cell.
struct AddMoments {
  Runs runs;
  const Root* roots;
  Int3 periodic;
  Moments* moments;

  HOST_DEVICE void operator()(Int3 p, Index word) const {
    for_each_run(runs.bits[word], [&](int bit, int length) {
      const int component = runs.label(word, bit) - 1;
      const Int3 words = words_for(runs.cells);
      const Int3 anchor = cell_at({words.x * kWordBits, words.y, words.z}, roots[component].first_bit);
      Moments& own = moments[component];
      atomic_add(own.cells, Index{length});
      for (int axis = 0; axis < 3; ++axis) {
        const int size = runs.cells[axis];
        if (size == 1) continue;
        int at = axis == 0 ? p.x * kWordBits + bit : p[axis];
        if (periodic[axis] != 0 && 2 * abs(at - anchor[axis]) > size) at += at > anchor[axis] ? -size : size;
        atomic_add(own.sum[axis], Index{at} * length + (axis == 0 ? length * (length - 1) / 2 : 0));
      }
    });
  }
};

struct Overlap {
  std::uint64_t labels;  // the earlier label in the high half, the later in the low; 0 in a free slot
  Index cells;

  [[nodiscard]] int earlier() const { return static_cast<int>(labels >> 32U); }
  [[nodiscard]] int later() const { return static_cast<int>(labels & 0xFFFFFFFFU); }
};

// Accumulates overlaps in a hash table whose size is a power of two. One extra slot at the end counts failed
// insertions.
struct AddOverlaps {
  static constexpr int kMaxProbes = 64;
  Runs earlier;
  Runs later;
  Overlap* table;
  Index size;

  HOST_DEVICE void operator()(Index word) const {
    for_each_run(earlier.bits[word] & later.bits[word], [&](int bit, int length) {
      const std::uint64_t key =
          static_cast<std::uint64_t>(earlier.label(word, bit)) << 32U | static_cast<unsigned>(later.label(word, bit));
      const auto home = static_cast<Index>(key * 0x9E3779B97F4A7C15ULL >> 32U);
      for (int probe = 0; probe < kMaxProbes; ++probe) {
        Overlap& slot = table[(home + probe) & (size - 1)];
        const std::uint64_t found = atomic_read(slot.labels) == key ? key : atomic_replace(slot.labels, 0, key);
        if (found == 0 || found == key) return atomic_add(slot.cells, Index{length});
      }
      atomic_add(table[size].cells, Index{1});
    });
  }
};

struct EmitOverlaps {
  using Item = Overlap;
  const Overlap* table;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (table[i].labels != 0) emit(table[i]);
  }
};

// Writes two fields for drawing features: the signed distance in value from the threshold, and a colour index (0
// outside).
struct WriteFeatureFields {
  Runs runs;
  Scalars scalars;
  Threshold threshold;
  const float* colours;  // by label; 0 for those that are left out
  float* excess;
  float* shown;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    shown[i] = colours[runs.label_at(p)];
    const float depth = fabsf(threshold.excess(scalars(i)));
    excess[i] = shown[i] > 0 ? depth : -depth;
  }
};

}  // namespace dynascope::analysis
