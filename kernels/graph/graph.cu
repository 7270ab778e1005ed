#include "kernels/core/work_list.cuh"
#include "kernels/graph/chain_kernels.h"
#include "kernels/graph/components.h"
#include "kernels/graph/downstream.h"
#include "kernels/graph/kirchhoff_kernels.h"

namespace dynascope {

using namespace graph;

CUDA_FOR_EACH(PlantForest);
CUDA_FOR_EACH(JoinEnds);
CUDA_FOR_EACH(Flatten);

CUDA_FOR_EACH(CountDegrees);
CUDA_COLLECT(EmitSlots);
CUDA_FOR_EACH(FillSlots);
CUDA_FOR_EACH(OrderSlots);
CUDA_COLLECT(EmitKnots);
CUDA_COLLECT(EmitLinks);
CUDA_FOR_EACH(FollowLinks);

CUDA_FOR_EACH(SumResistances);
CUDA_FOR_EACH(LayOutRows);
CUDA_FOR_EACH(TakeChanges);
CUDA_REDUCE(FindInflows);
CUDA_REDUCE(SumInflows);
CUDA_ACCUMULATE(Turn);
CUDA_ACCUMULATE(Descend);
CUDA_FOR_EACH(SpreadFlows);

CUDA_COMPACT(PickSprings);

}  // namespace dynascope
