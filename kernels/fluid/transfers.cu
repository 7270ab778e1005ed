#include "kernels/core/launch.cuh"
#include "kernels/fluid/transfer_kernels.h"

namespace dynascope {

#define CUDA_TRANSFERS(T, Dimensions)                                                                      \
  template void cuda_for_each(Executor&, Index, const fluid::Transfer<T, Dimensions, fluid::FromParent>&); \
  template void cuda_for_each(Executor&, Index, const fluid::Transfer<T, Dimensions, fluid::FromChildren>&)

CUDA_TRANSFERS(float, 2);
CUDA_TRANSFERS(float, 3);
CUDA_TRANSFERS(fluid::Fixed, 2);
CUDA_TRANSFERS(fluid::Fixed, 3);

}  // namespace dynascope
