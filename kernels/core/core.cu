#include "kernels/core/capsule.h"
#include "kernels/core/extent.h"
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

namespace {

// Neighbouring warps take neighbouring rows, which suits an array, since that is stored in bricks.
struct WriteTexels {
  using Result = Statistics;
  cudaSurfaceObject_t surface;
  int channels;
  Samples samples;

  __device__ void operator()(Int3 p, Index i, Result& result) const {
    const float value = samples.scalar(i);
    result.add(value);
    if (channels == 1) return surf3Dwrite(value, surface, p.x * sizeof(float), p.y, p.z);
    const Float3 v = samples.vector(i);
    surf3Dwrite(float4{v.x, v.y, v.z, value}, surface, p.x * sizeof(float4), p.y, p.z);
  }
};

__global__ void do_nothing() {}

}  // namespace

Statistics write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples) {
  return cuda_reduce_cells(executor, Slab(cells), WriteTexels{surface, channels, samples});
}

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace dynascope
