// A body and the tunnel's faces, turned into what the lattice needs.
#pragma once

#include <span>

#include "kernels/core/buffer.h"
#include "kernels/fluid/voxel_kernels.h"

namespace dynascope::fluid {

// Cells that were made solid by hand: those where `values` is not zero. All lie from `low` to `high`.
struct Drawing {
  const float* values = nullptr;
  Int3 low;
  Int3 high;
};

class Obstacle {
 public:
  // `corners` holds three per triangle, in cells, with the centre of cell (i, j, k) at (i, j, k). It may be empty.
  Obstacle(Executor& executor, Int3 cells, Faces faces, std::span<const Double3> corners, const Drawing& drawing = {});

  [[nodiscard]] const Voxels& voxels() const { return voxels_; }
  [[nodiscard]] const Buffer<Cut>& cuts() const { return cuts_; }
  [[nodiscard]] Index solid_cells() const { return solid_cells_; }

 private:
  void voxelise(Executor& executor, Int3 cells, std::span<const Double3> corners, const Drawing& drawing);
  void list_cuts(Executor& executor, Int3 cells, Faces faces);

  Buffer<std::uint32_t> words_;
  Voxels voxels_;
  Buffer<Cut> cuts_;
  Index solid_cells_ = 0;
};

}  // namespace dynascope::fluid
