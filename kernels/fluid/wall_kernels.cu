#include "kernels/core/launch.cuh"
#include "kernels/fluid/load_sums.h"

namespace dynascope {

using RecomputeFloats2d = fluid::RecomputeWallMoments<float, 2>;
using RecomputeFloats3d = fluid::RecomputeWallMoments<float, 3>;
using RecomputeFixed2d = fluid::RecomputeWallMoments<fluid::Fixed, 2>;
using RecomputeFixed3d = fluid::RecomputeWallMoments<fluid::Fixed, 3>;

CUDA_FOR_EACH(fluid::SampleOutlet);
CUDA_FOR_EACH(fluid::SampleGusts);
CUDA_FOR_EACH(fluid::ComputeBoundaryValues<float>);
CUDA_FOR_EACH(fluid::ComputeBoundaryValues<fluid::Half>);
CUDA_FOR_EACH(fluid::StoreBoundaryValues<float>);
CUDA_FOR_EACH(fluid::StoreBoundaryValues<fluid::Half>);
CUDA_ACCUMULATE(RecomputeFloats2d);
CUDA_ACCUMULATE(RecomputeFloats3d);
CUDA_ACCUMULATE(RecomputeFixed2d);
CUDA_ACCUMULATE(RecomputeFixed3d);
CUDA_FOR_EACH(fluid::SumLoads);
CUDA_REDUCE(fluid::SumLinks);

}  // namespace dynascope
