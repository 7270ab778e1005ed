// The GPU side of heavy_launch.h. Kernels overlap by programmatic dependent launch, on cards that have it.
#pragma once

#include "kernels/core/heavy_launch.h"
#include "kernels/core/launch.cuh"

namespace dynascope {

// A kernel that may have started early calls this first, and finish_in_order last.
__device__ inline void start_in_order(Order order) {
#if __CUDA_ARCH__ >= 900
  if (order == Order::After) cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// The next kernel waits only for this one, so this one outlasts any that it ran beside.
__device__ inline void finish_in_order() {
#if __CUDA_ARCH__ >= 900
  if (blockIdx.x + 1 == gridDim.x) cudaGridDependencySynchronize();
#endif
}

template <class... Arguments>
void launch_early(Executor& executor, void (*function)(Arguments...), unsigned blocks, int threads,
                  const std::type_identity_t<Arguments>&... arguments) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  // Code that was compiled for an older card has no waits in it.
  static const bool has_waits = std::ranges::max({__CUDA_ARCH_LIST__}) >= 900;
  early.val.programmaticStreamSerializationAllowed = 1;
  const unsigned attributes = has_waits && gpu_info().compute_capability >= 90 ? 1 : 0;
  const cudaLaunchConfig_t config{blocks, threads, 0, executor.stream(), &early, attributes};
  check_cuda(cudaLaunchKernelEx(&config, function, arguments...), __PRETTY_FUNCTION__);
}

// Small blocks spread a short list over every multiprocessor. The kernel's tables are read where they lie.
constexpr int kHeavyBlock = 64;

template <class Kernel>
__global__ void __launch_bounds__(kHeavyBlock, 8)
    each_heavy_item(Index count, const __grid_constant__ Kernel kernel, Order order) {
  start_in_order(order);
  const Index i = Index{blockIdx.x} * kHeavyBlock + threadIdx.x;
  if (i < count) kernel(i);
  finish_in_order();
}

template <class Kernel>
void cuda_for_each_heavy(Executor& executor, Index count, const Kernel& kernel, Order order) {
  launch_early(executor, each_heavy_item<Kernel>, blocks_for(count, kHeavyBlock), kHeavyBlock, count, kernel, order);
}

}  // namespace dynascope

#define CUDA_FOR_EACH_HEAVY(Kernel) template void cuda_for_each_heavy(Executor&, Index, const Kernel&, Order)
