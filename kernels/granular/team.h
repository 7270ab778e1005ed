// A few lanes of a warp that share one item's work. On the CPU a team is one thread.
#pragma once

#include "kernels/granular/passing.h"

namespace dynascope::granular {

struct Team {
  int size = 1;  // a power of two
  int lane = 0;

  // As for_each_passing, over this lane's share.
  template <class Test, class Work>
  HOST_DEVICE void share(int count, Test test, Work work) const {
    for_each_passing(
        ceil_div(count - lane, size), [&](int k) { return test(lane + k * size); },
        [&](int k) { work(lane + k * size); });
  }

  // After this, each lane sees what the others wrote.
  HOST_DEVICE void meet() const {
#ifdef __CUDA_ARCH__
    if (size > 1) __syncwarp(mask());
#endif
  }

  template <class T>
  [[nodiscard]] HOST_DEVICE T greatest(T value) const {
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
