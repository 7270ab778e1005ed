// How the GPU's temporal blocking is tiled (see march.cuh).
#pragma once

#include "kernels/core/vec.h"

namespace dynascope::reaction {

struct MarchShape {
  int dimensions;
  int steps;
  int wide;  // cells along x in each thread
  int tall;  // and along y, in 3D
  int warps;
  int unroll;

  [[nodiscard]] HOST_DEVICE constexpr int threads() const { return 32 * warps; }
  // A whole number of threads, which keeps their loads aligned.
  [[nodiscard]] HOST_DEVICE constexpr int halo_x() const { return (steps + wide - 1) / wide * wide; }
  [[nodiscard]] HOST_DEVICE constexpr int halo_y() const { return dimensions == 3 ? steps : 0; }
  // The cells of a slab that a block finishes.
  [[nodiscard]] HOST_DEVICE constexpr int span_x() const { return 32 * wide - 2 * halo_x(); }
  [[nodiscard]] HOST_DEVICE constexpr int span_y() const { return warps * tall - 2 * halo_y(); }
  // Two copies of each warp's first and last row, at each level.
  [[nodiscard]] HOST_DEVICE constexpr int shared_bytes(int cell_bytes) const {
    return dimensions == 3 ? 2 * steps * 2 * threads() * wide * cell_bytes : 0;
  }
};

// For cells of eight bytes, such as two species in FP32. They are measured on an H100.
constexpr MarchShape kMarch2d{2, 8, 4, 1, 1, 3};
constexpr MarchShape kMarch3d{3, 4, 2, 4, 8, 1};

// Of a resident block (see resident.cuh): its maximum threads, and the words of results that each can hold.
constexpr int kResidentThreads = 512;
constexpr int kResidentWords = 64;

}  // namespace dynascope::reaction
