#include "kernels/core/capsule.h"
#include "kernels/core/extent.h"
#include "kernels/core/gather.h"
#include "kernels/core/launch.cuh"
#include "kernels/core/surface.h"

namespace dynascope {

CUDA_REDUCE(GatherStatistics);
CUDA_REDUCE(FindExtent);
CUDA_FOR_EACH(PackTexels);
CUDA_FOR_EACH(NormalisePoints);
CUDA_FOR_EACH_CELL(Downsample);
CUDA_FOR_EACH_CELL(PaintCapsule<float>);
CUDA_FOR_EACH_CELL(PaintCapsule<double>);
CUDA_FOR_EACH_CELL(CopyWithin<float>);
CUDA_FOR_EACH_CELL(CopyWithin<double>);
CUDA_REDUCE(GatherNumbers<int>);
CUDA_REDUCE(GatherNumbers<float>);
CUDA_REDUCE(GatherNumbers<double>);
CUDA_REDUCE(SelectNumbers);

namespace {

// Neighbouring warps take neighbouring rows, which suits an array, since that is stored in bricks.
struct WriteTexels {
  using Result = Statistics;
  // A thread loads this many together, since no load can overtake a write to the surface.
  static constexpr int kPlanes = 8;
  cudaSurfaceObject_t surface;
  int channels;
  Int3 cells;
  Samples samples;

  __device__ void operator()(Int3 p, Index /*i*/, Result& result) const {
    p.z *= kPlanes;
    const auto index = [&](int k) { return cell_index(cells, {p.x, p.y, min(p.z + k, cells.z - 1)}); };
    float values[kPlanes];
    UNROLL
    for (int k = 0; k < kPlanes; ++k) values[k] = samples.scalar(index(k));
    UNROLL
    for (int k = 0; k < kPlanes; ++k) {
      if (p.z + k >= cells.z) break;
      result.add(values[k]);
      if (channels == 1) {
        surf3Dwrite(values[k], surface, p.x * sizeof(float), p.y, p.z + k);
      } else {
        const Float3 v = samples.vector(index(k));
        surf3Dwrite(float4{v.x, v.y, v.z, values[k]}, surface, p.x * sizeof(float4), p.y, p.z + k);
      }
    }
  }
};

__global__ void do_nothing() {}

}  // namespace

Statistics write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples) {
  const Int3 threads{cells.x, cells.y, ceil_div(cells.z, WriteTexels::kPlanes)};
  return cuda_reduce_cells(executor, Slab(threads), WriteTexels{surface, channels, cells, samples});
}

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace dynascope
