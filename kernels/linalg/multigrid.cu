#include "kernels/core/launch.cuh"
#include "kernels/linalg/multigrid_kernels.h"

namespace dynascope {

CUDA_FOR_EACH_CELL(multigrid::Relax);
CUDA_FOR_EACH_CELL(multigrid::Restrict);
CUDA_FOR_EACH_CELL(multigrid::Correct);
CUDA_REDUCE(multigrid::LargestSize);

}  // namespace dynascope
