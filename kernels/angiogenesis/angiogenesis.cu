#include "kernels/angiogenesis/field_kernels.h"
#include "kernels/angiogenesis/vessel_kernels.h"
#include "kernels/core/launch.cuh"

namespace dynascope {

CUDA_FOR_EACH_CELL(angiogenesis::FillProfile);
CUDA_FOR_EACH_CELL(angiogenesis::LayGrowthFactor);
CUDA_REDUCE_CELLS(angiogenesis::SurveyDensity);

CUDA_REDUCE(angiogenesis::SurveyTips);
CUDA_FOR_EACH(angiogenesis::MarkNodes);
CUDA_FOR_EACH(angiogenesis::CountSupplied);
CUDA_FOR_EACH(angiogenesis::DescribeNodes);

}  // namespace dynascope
