#include "sim/models/fluid/pore_space.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/fluid/pore_kernels.h"
#include "kernels/graph/components.h"

namespace dynascope::fluid {
namespace {

// Pores in a row along x.
struct PoreRun {
  int first;
  int past;
};

struct PoreRuns {
  PoreRuns(const PoreSample& sample, int axis, Int3 cells) {
    const Index stride = cell_index(sample.cells, unit_step(axis));
    for (int row = 0; row < cells.y * cells.z; ++row) {
      const std::uint8_t* line =
          &sample.is_pore[cell_index(sample.cells, swapped_with_x(Int3{0, row % cells.y, row / cells.y}, axis))];
      for (int x = 0; x < cells.x; ++x) {
        const int first = x;
        while (x < cells.x && line[x * stride] != 0) ++x;
        if (x > first) all.push_back({first, x});
      }
      starts.push_back(static_cast<int>(all.size()));
    }
  }

  // Calls work(one, other, the faces that they share) for the runs of two rows that touch.
  template <class Work>
  void for_each_contact(int row, int other_row, Work work) const {
    for (int a = starts[row], b = starts[other_row]; a < starts[row + 1] && b < starts[other_row + 1];) {
      if (const int faces = std::min(all[a].past, all[b].past) - std::max(all[a].first, all[b].first); faces > 0)
        work(a, b, faces);
      ++(all[a].past < all[b].past ? a : b);
    }
  }

  std::vector<PoreRun> all;
  std::vector<int> starts = {0};  // of each row's
};

}  // namespace

PoreSpace::PoreSpace(const PoreSample& sample, int axis) : cells(swapped_with_x(sample.cells, axis)) {
  const PoreRuns runs(sample, axis, cells);
  const int sides = cells.z == 1 ? 2 : 4;
  std::vector<int> parents(runs.all.size());
  std::iota(parents.begin(), parents.end(), 0);
  const graph::UnionFind sets{parents.data()};
  std::vector<Index> shared_faces(runs.all.size());
  for (int row = 0; row < cells.y * cells.z; ++row) {
    for (int across = 1; across <= sides / 2; ++across) {
      const Int3 next = Int3{0, row % cells.y, row / cells.y} + unit_step(across);
      if (sample.has_walls && !contains(cells, next)) continue;
      runs.for_each_contact(row, static_cast<int>(cell_index(cells, wrapped(next, cells)) / cells.x),
                            [&](int a, int b, int faces) {
                              sets.unite(a, b);
                              shared_faces[a] += Index{2} * faces;
                            });
    }
  }
  std::vector<std::array<bool, 2>> ends_reached(runs.all.size());
  for (int i = 0; i < std::ssize(runs.all); ++i) {
    ends_reached[sets.find(i)][0] |= runs.all[i].first == 0;
    ends_reached[sets.find(i)][1] |= runs.all[i].past == cells.x;
  }
  numbers.assign(cell_count(cells), PoreNumbers::kSolid);
  Index surface = 0;
  for (int row = 0; row < cells.y * cells.z; ++row) {
    for (int i = runs.starts[row]; i < runs.starts[row + 1]; ++i) {
      if (ends_reached[sets.find(i)] != std::array{true, true}) continue;
      const auto [first, past] = runs.all[i];
      for (int x = first; x < past; ++x) numbers[Index{row} * cells.x + x] = static_cast<int>(open_cells++);
      surface += Index{sides} * (past - first) - shared_faces[i] + int{first > 0} + int{past < cells.x};
    }
  }
  if (open_cells == 0) return;
  if (surface == 0) {
    throw InputError(
        "every voxel is pore and the sides are periodic, so nothing resists the flow. Check pore_label and threshold");
  }
  hydraulic_radius = static_cast<double>(open_cells) / static_cast<double>(surface);
}

}  // namespace dynascope::fluid
