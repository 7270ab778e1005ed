// A filtered loop with little warp divergence.
#pragma once

#include "kernels/core/portable.h"

namespace dynascope::granular {

// Calls work(i) for each i that passes. The tests come first, so that the threads of a warp do their work together.
template <class Test, class Work>
HOST_DEVICE void for_each_if(int count, Test test, Work work) {
  for (int first = 0; first < count; first += 32) {
    std::uint32_t passed = 0;
    const int end = min(count, first + 32);
#ifdef __CUDA_ARCH__
    // Four tests at a time, repeating the last if need be, so that their loads overlap.
    for (int four = first; four < end; four += 4) {
      UNROLL
      for (int k = 0; k < 4; ++k)
        passed |= (test(min(four + k, end - 1)) ? 1U : 0U) << (min(four + k, end - 1) - first);
    }
#else
    for (int i = first; i < end; ++i) passed |= (test(i) ? 1U : 0U) << (i - first);
#endif
    for (; passed != 0; passed &= passed - 1) {
#ifdef __CUDA_ARCH__
      work(first + __ffs(passed) - 1);
#else
      work(first + __builtin_ctz(passed));
#endif
    }
  }
}

}  // namespace dynascope::granular
