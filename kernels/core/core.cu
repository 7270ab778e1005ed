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

// A block covers a brick, because arrays are stored in bricks.
__global__ void write_texels(cudaSurfaceObject_t surface, int channels, Int3 cells, Samples samples) {
  const Int3 p{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
               static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y), static_cast<int>(blockIdx.z)};
  if (!contains(cells, p)) return;
  const Index i = cell_index(cells, p);
  if (channels == 1) {
    surf3Dwrite(samples.scalar(i), surface, p.x * sizeof(float), p.y, p.z);
  } else {
    const Float3 v = samples.vector(i);
    surf3Dwrite(float4{v.x, v.y, v.z, length(v)}, surface, p.x * sizeof(float4), p.y, p.z);
  }
}

}  // namespace

void write_surface(Executor& executor, unsigned long long surface, int channels, Int3 cells, Samples samples) {
  const dim3 blocks(blocks_for(cells.x, 32), blocks_for(cells.y, 8), cells.z);
  write_texels<<<blocks, dim3(32, 8), 0, executor.stream()>>>(surface, channels, cells, samples);
  CHECK_LAUNCH();
}

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, write_texels);
}

}  // namespace dynascope
