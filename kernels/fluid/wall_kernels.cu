#include "kernels/core/launch.cuh"
#include "kernels/fluid/wall_kernels.h"

namespace dynascope {

using RedoFlatFloats = fluid::RedoMoments<float, 2>;
using RedoFloats = fluid::RedoMoments<float, 3>;
using RedoFlatFixed = fluid::RedoMoments<fluid::Fixed, 2>;
using RedoFixed = fluid::RedoMoments<fluid::Fixed, 3>;

CUDA_FOR_EACH(fluid::SampleOutlet);
CUDA_FOR_EACH(fluid::FindReturns<float>);
CUDA_FOR_EACH(fluid::FindReturns<fluid::Half>);
CUDA_FOR_EACH(fluid::DeliverReturns<float>);
CUDA_FOR_EACH(fluid::DeliverReturns<fluid::Half>);
CUDA_FOR_EACH(RedoFlatFloats);
CUDA_FOR_EACH(RedoFloats);
CUDA_FOR_EACH(RedoFlatFixed);
CUDA_FOR_EACH(RedoFixed);
CUDA_REDUCE(fluid::SumLoad);
CUDA_REDUCE(fluid::SumLinks);

}  // namespace dynascope
