// A few lanes of a warp that cooperate on one item. On the CPU a group is one thread.
#pragma once

#include "kernels/granular/for_each_if.h"

namespace dynascope::granular {

struct ThreadGroup {
  int size = 1;  // a power of two
  int lane = 0;

  // As for_each_if, with the indices divided among the lanes.
  template <class Test, class Work>
  HOST_DEVICE void distribute(int count, Test test, Work work) const {
    for_each_if(
        ceil_div(count - lane, size), [&](int k) { return test(lane + k * size); },
        [&](int k) { work(lane + k * size); });
  }

  // After this, each lane sees what the others wrote.
  HOST_DEVICE void sync() const {
#ifdef __CUDA_ARCH__
    if (size > 1) __syncwarp(mask());
#endif
  }

  template <class T>
  [[nodiscard]] HOST_DEVICE T reduce_max(T value) const {
#ifdef __CUDA_ARCH__
    for (int gap = 1; gap < size; gap *= 2) value = max(value, __shfl_xor_sync(mask(), value, gap));
#endif
    return value;
  }

#ifdef __CUDACC__
  [[nodiscard]] __device__ unsigned mask() const { return 0xFFFFFFFFU >> (32 - size) << (threadIdx.x % 32 - lane); }
#endif
};

}  // namespace dynascope::granular
