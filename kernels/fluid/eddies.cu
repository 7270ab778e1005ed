#include "kernels/core/launch.cuh"
#include "kernels/fluid/eddy_kernels.h"

namespace dynascope {

#define CUDA_EDDIES(T, Dimensions)                        \
  CUDA_FOR_EACH_STORED(fluid::StepEddies<T, Dimensions>); \
  template void cuda_for_each(Executor&, Index, const fluid::ModelWalls<T, Dimensions>&)

CUDA_EDDIES(float, 2);
CUDA_EDDIES(float, 3);
CUDA_EDDIES(fluid::Fixed, 2);
CUDA_EDDIES(fluid::Fixed, 3);
CUDA_FOR_EACH_STORED(fluid::ScaleEddies);

}  // namespace dynascope
