#include "kernels/core/launch.cuh"
#include "kernels/fluid/stream_collide.h"

namespace dynascope::fluid {
namespace {

constexpr int kWidestBlock = 512;

// One cell per thread. No register cap: on an H100, capping at 64 costs 4%.
template <Scheme Terms, Layout From>
__global__ void __launch_bounds__(kWidestBlock, 1)
    step_cells(const Populations populations, const Collision collision) {
  // Alternate steps sweep in opposite directions, so each starts on what the last one left in the L2 cache.
  constexpr bool kBackwards = From == Layout::Departing;
  const Int3 cells = populations.cells;
  const unsigned in_plane = (kBackwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * blockDim.x + threadIdx.x;
  const unsigned y = in_plane / cells.x;
  if (y >= cells.y) return;
  const Int3 p{static_cast<int>(in_plane - y * cells.x), static_cast<int>(y),
               static_cast<int>(kBackwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y)};

  // Populations::arriving, in 32 bits: a lattice has fewer than 2^32 cells.
  const auto slot = [&](int direction) -> float& {
    Int3 q = p;
    if constexpr (From == Layout::Departing) {
      const Int3 c = velocity_of(direction);
      if (c.x != 0) q.x = wrapped(p.x - c.x, cells.x);
      if (c.y != 0) q.y = wrapped(p.y - c.y, cells.y);
      if (c.z != 0) q.z = wrapped(p.z - c.z, cells.z);
      direction = opposite(direction);
    }
    return (populations.values + populations.plane * direction)[(unsigned(q.z) * cells.y + q.y) * cells.x + q.x];
  };
  float f[kDirections];
#pragma unroll
  for (int i = 0; i < kDirections; ++i) f[i] = slot(i);
  collide<Terms>(f, collision);
#pragma unroll
  for (int i = 0; i < kDirections; ++i) slot(i) = f[opposite(i)];
}

}  // namespace

void stream_collide_cuda(Executor& executor, const Populations& populations, const Collision& collision) {
  const Int3 cells = populations.cells;
  // Shifted rows share sectors with their neighbours, so a block does best when it spans a whole row.
  const int block = cells.x >= kWidestBlock ? kWidestBlock : kBlock;
  const dim3 blocks(blocks_for(Index{cells.x} * cells.y, block), cells.z);
  with_variant(scheme_of(collision), populations.layout, [&](auto terms, auto from) {
    step_cells<decltype(terms)::value, decltype(from)::value>
        <<<blocks, block, 0, executor.stream()>>>(populations, collision);
  });
  CHECK_LAUNCH();
}

}  // namespace dynascope::fluid
