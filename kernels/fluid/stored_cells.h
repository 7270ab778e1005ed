// The cells that a lattice stores (see cell_map.h), and the ways to visit them.
#pragma once

#include <span>

#include "kernels/comm/halo.h"
#include "kernels/fluid/cell_map.h"
#include "kernels/fluid/links.h"

namespace dynascope::fluid {

using BlockCorner = Vec3<std::uint16_t>;

// Of the block that holds a cell.
HOST_DEVICE bool block_has_fluid(const Voxels& voxels, Int3 cells, Int3 p) {
  const int first = p.x - p.x % CellMap::kBlock;
  bool has_fluid = false;
  for (p.x = first; p.x < min(first + CellMap::kBlock, cells.x); ++p.x) has_fluid |= !voxels.solid(p);
  return has_fluid;
}

struct ListFluidBlocks {
  using Item = BlockCorner;
  Voxels voxels;
  Int3 cells;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    Int3 corner = cell_at(CellMap{cells}.blocks(), i);
    corner.x *= CellMap::kBlock;
    if (block_has_fluid(voxels, cells, corner)) emit(corner.as<std::uint16_t>());
  }
};

struct NumberBlocks {
  const BlockCorner* corners;
  Int3 cells;
  std::uint32_t* offsets;

  HOST_DEVICE void operator()(Index i) const {
    offsets[CellMap{cells}.block_of(corners[i].as<int>())] =
        CellMap::kFirstStored - CellMap::kZeros + static_cast<std::uint32_t>(i) * CellMap::kBlock;
  }
};

template <class Kernel>
struct ForEachInBlocks {
  Kernel kernel;
  const BlockCorner* corners;
  int row_length;
  Index first;

  HOST_DEVICE void operator()(Index item) const {
    const auto i = static_cast<std::uint32_t>(first + item);
    Int3 p = corners[(i - CellMap::kFirstStored) / CellMap::kBlock].as<int>();
    p.x += static_cast<int>(i % CellMap::kBlock);
    if (p.x < row_length) kernel(p, i);
  }
};

class StoredCells {
 public:
  // A sparse grid has no cells until keep() is called.
  StoredCells(Executor& executor, const LatticeGrid& grid);
  StoredCells(const StoredCells&) = delete;
  StoredCells& operator=(const StoredCells&) = delete;

  // Stores the blocks that have a cell which is not solid in these voxels.
  void keep(const Voxels& voxels);

  [[nodiscard]] CellMap map() const { return {own_.cells, offsets_.data()}; }
  // This rank's layers. It knows where each starts in the arrays.
  [[nodiscard]] const Slab& own() const { return own_; }
  // The length of an array.
  [[nodiscard]] Index count() const { return own_.cells_before(own_.cells[own_.axis]); }
  [[nodiscard]] const Collection<Column>& columns() const { return columns_; }

  // Of zeros, with `halo` layers beyond this rank's. A pack may pass its end.
  template <class T>
  [[nodiscard]] Buffer<T> buffer(int halo) const {
    constexpr Index kPadding = 32;
    return layered_buffer<T>(executor_, count() + kPadding, own_, halo);
  }

  // Calls kernel(position, index in the arrays).
  template <class Kernel>
  void for_each(const Slab& layers, const Kernel& kernel) const {
    if (!map().is_sparse()) return for_each_cell(executor_, layers, kernel);
    const Index first = std::max<Index>(own_.cells_before(layers.first), CellMap::kFirstStored);
    dynascope::for_each(executor_, own_.cells_before(layers.past) - first,
                        ForEachInBlocks<Kernel>{kernel, corners_.data(), own_.cells.x, first});
  }

  // These are for the CPU. Rows are numbered through y and then z.
  template <class Work>
  void for_each_run(int row, Work work) const {
    const Int3 cells = own_.cells;
    if (!map().is_sparse()) return work(CellRun{{0, row % cells.y, row / cells.y}, Index{row} * cells.x, cells.x});
    for (Index i = first_runs_[row]; i < first_runs_[row + 1]; ++i) work(runs_[i]);
  }
  // Divides the layers' rows among the threads, and calls work(first row, end row) once on each.
  template <class Work>
  void share_rows(const Slab& layers, Work work) const {
    const int threads = layers.count() >= kParallelFrom ? executor_.threads() : 1;
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread)
      work(row_at(layers, thread, threads), row_at(layers, thread + 1, threads));
  }
  template <class Work>
  void share_runs(const Slab& layers, Work work) const {
    share_rows(layers, [&](int first, int past) {
      for (int row = first; row < past; ++row) for_each_run(row, work);
    });
  }

 private:
  // The row that starts this one of some parts with equal numbers of cells.
  [[nodiscard]] int row_at(const Slab& layers, int part, int parts) const;
  void list_runs(std::span<const BlockCorner> corners);
  void list_columns(std::span<const BlockCorner> corners);

  Executor& executor_;
  std::vector<Index> layer_starts_;
  Slab own_;
  Buffer<std::uint32_t> offsets_;
  Collection<BlockCorner> corners_;
  Collection<Column> columns_;
  std::vector<CellRun> runs_;
  std::vector<Index> first_runs_;  // of each row
};

}  // namespace dynascope::fluid

#define CUDA_FOR_EACH_STORED(...)                                               \
  template void cuda_for_each_cell(Executor&, const Slab&, const __VA_ARGS__&); \
  template void cuda_for_each(Executor&, Index, const fluid::ForEachInBlocks<__VA_ARGS__>&)
