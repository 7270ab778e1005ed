// Where a lattice's cells lie in its arrays.
//
// A dense lattice stores its whole box, in the grid's order. A sparse one stores only the blocks of kBlock cells along
// x that hold fluid, in the same order. All other cells share one block of zeros, which is fluid at rest.
#pragma once

#include <cstdint>

#include "kernels/core/vec.h"

namespace dynascope::fluid {

struct CellMap {
  static constexpr int kBlock = 8;
  // The block of zeros has room on both sides, since vector loops read a little past their cells.
  static constexpr std::uint32_t kZeros = kBlock;
  static constexpr std::uint32_t kFirstStored = 4 * kBlock;
  Int3 cells;
  const std::uint32_t* offsets = nullptr;  // of each block from the block of zeros; null if the lattice is dense

  [[nodiscard]] HOST_DEVICE bool is_sparse() const { return offsets != nullptr; }
  [[nodiscard]] HOST_DEVICE Int3 blocks() const { return {(cells.x + kBlock - 1) / kBlock, cells.y, cells.z}; }

  [[nodiscard]] HOST_DEVICE std::uint32_t block_of(Int3 p) const {
    return (static_cast<std::uint32_t>(p.z) * cells.y + p.y) * blocks().x + static_cast<std::uint32_t>(p.x) / kBlock;
  }
  static HOST_DEVICE std::uint32_t index_in(std::uint32_t offset, int x) {
    return offset + kZeros + static_cast<std::uint32_t>(x) % kBlock;
  }
  [[nodiscard]] HOST_DEVICE std::uint32_t index(Int3 p) const {
    if (is_sparse()) return index_in(offsets[block_of(p)], p.x);
    return (static_cast<std::uint32_t>(p.z) * cells.y + p.y) * cells.x + p.x;
  }
  [[nodiscard]] HOST_DEVICE bool is_stored(std::uint32_t index) const { return !is_sparse() || index >= kFirstStored; }
  [[nodiscard]] HOST_DEVICE bool stores(Int3 p) const { return !is_sparse() || offsets[block_of(p)] != 0; }
};

// Cells that follow one another along x, and in the arrays.
struct CellRun {
  Int3 first;
  Index index;
  int count;
};

// A tile of a sparse lattice, through some planes in which it has stored cells. The GPU's step marches along these.
struct Column {
  static constexpr int kWidth = 16;
  static constexpr int kHeight = 8;
  std::uint16_t x, y, first, past;
};

}  // namespace dynascope::fluid
