#include "kernels/angiogenesis/continuum_step.h"
#include "kernels/core/launch.cuh"

namespace dynascope {

CUDA_FOR_EACH_CELL(angiogenesis::ContinuumStep);

namespace angiogenesis {
namespace {

// Measured on an H100 at 512^3: deeper marches and taller tiles save arithmetic, but lose more in occupancy.
constexpr int kDepth = 8;  // planes per thread
constexpr int kWarps = 4;  // per block, side by side in y
constexpr int kBlocksPerMultiprocessor = 5;

struct Four {
  Sample cell[4];
};

__device__ __forceinline__ Four load_four(const Fields& fields, Index i) {
  const float4 n = __ldg(reinterpret_cast<const float4*>(fields.density + i));
  const float4 c = __ldg(reinterpret_cast<const float4*>(fields.growth_factor + i));
  const float4 f = __ldg(reinterpret_cast<const float4*>(fields.fibronectin + i));
  return {{{n.x, {c.x, f.x}}, {n.y, {c.y, f.y}}, {n.z, {c.z, f.z}}, {n.w, {c.w, f.w}}}};
}

__device__ __forceinline__ void store_four(const Fields& fields, Index i, const Four& four) {
  const Sample(&s)[4] = four.cell;
  *reinterpret_cast<float4*>(fields.density + i) = {s[0].density, s[1].density, s[2].density, s[3].density};
  *reinterpret_cast<float4*>(fields.growth_factor + i) = {s[0].chemistry.growth_factor, s[1].chemistry.growth_factor,
                                                          s[2].chemistry.growth_factor, s[3].chemistry.growth_factor};
  *reinterpret_cast<float4*>(fields.fibronectin + i) = {s[0].chemistry.fibronectin, s[1].chemistry.fibronectin,
                                                        s[2].chemistry.fibronectin, s[3].chemistry.fibronectin};
}

// A thread marches along z with four cells in registers, so that loads are wide and most fluxes are computed once.
__global__ void __launch_bounds__(32 * kWarps, kBlocksPerMultiprocessor) march(const ContinuumStep step) {
  const Int3 cells = step.cells;
  const int x = (blockIdx.x * 32 + threadIdx.x) * 4;
  const int y = blockIdx.y * kWarps + threadIdx.y;
  const int first = blockIdx.z * kDepth;
  if (x >= cells.x || y >= cells.y) return;

  // At a wall, a cell is its own neighbour.
  const Index plane = Index{cells.x} * cells.y;
  const int to_left = x > 0 ? -1 : 0;
  const int to_right = x + 4 < cells.x ? 4 : 3;
  const int to_front = y > 0 ? -cells.x : 0;
  const int to_back = y + 1 < cells.y ? cells.x : 0;

  Index i = cell_index(cells, {x, y, first});
  Four here = load_four(step.from, i);
  const Four below = load_four(step.from, first > 0 ? i - plane : i);
  float from_below[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) from_below[k] = step.flux(below.cell[k], here.cell[k]);

  for (int z = first; z < min(first + kDepth, cells.z); ++z, i += plane) {
    const Four above = load_four(step.from, z + 1 < cells.z ? i + plane : i);
    const Sample left = step.from.at(i + to_left);
    const Sample right = step.from.at(i + to_right);
    const Four front = load_four(step.from, i + to_front);
    const Four back = load_four(step.from, i + to_back);
    Four next;
    float from_left = step.flux(left, here.cell[0]);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const Sample cell = here.cell[k];
      const Float3 out{step.flux(cell, k < 3 ? here.cell[(k + 1) % 4] : right), step.flux(cell, back.cell[k]),
                       step.flux(cell, above.cell[k])};
      next.cell[k] = step.updated(cell, Float3{from_left, step.flux(front.cell[k], cell), from_below[k]} - out);
      from_left = out.x;
      from_below[k] = out.z;
    }
    store_four(step.to, i, next);
    here = above;
  }
}

}  // namespace

void continuum_step_cuda(Executor& executor, const ContinuumStep& step) {
  const Int3 cells = step.cells;
  if (cells.z == 1 || cells.x % 4 != 0) return for_each_cell(executor, cells, step);
  const dim3 blocks(blocks_for(cells.x, 128), blocks_for(cells.y, kWarps), blocks_for(cells.z, kDepth));
  march<<<blocks, dim3(32, kWarps), 0, executor.stream()>>>(step);
  CHECK_LAUNCH();
}

}  // namespace angiogenesis
}  // namespace dynascope
