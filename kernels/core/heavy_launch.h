// As for_each, for kernels with expensive, uneven items, where even a hundred are worth running in parallel.
#pragma once

#include "kernels/core/launch.h"

namespace dynascope {

// A kernel that needs nothing from the heavy one just before it may overlap with it.
enum class Order : std::uint8_t { After, Beside };

template <class Kernel>
void cuda_for_each_heavy(Executor& executor, Index count, const Kernel& kernel, Order order);

template <class Kernel>
void for_each_heavy(Executor& executor, Index count, const Kernel& kernel, Order order = Order::After) {
  if (count <= 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_for_each_heavy(executor, count, kernel, order);
  }
  // Each thread keeps its share from step to step, and so in its own cache.
#pragma omp parallel num_threads(executor.threads()) if (count >= 128)
  {
    const Kernel local = kernel;
#pragma omp for schedule(static, std::max<Index>(count / (4 * executor.threads()), 1)) nowait
    for (Index i = 0; i < count; ++i) local(i);
  }
}

}  // namespace dynascope
