// The kernels of graph/ and linalg/, in one file because each .cu file adds seconds to a build.
#include "kernels/core/work_list.cuh"
#include "kernels/graph/chain_kernels.h"
#include "kernels/graph/components.h"
#include "kernels/graph/downstream.h"
#include "kernels/graph/kirchhoff_kernels.h"
#include "kernels/linalg/multigrid_kernels.h"

namespace dynascope {

using namespace graph;

CUDA_FOR_EACH(MakeSets);
CUDA_FOR_EACH(UniteEndpoints);
CUDA_FOR_EACH(CompressPaths);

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

CUDA_FOR_EACH_CELL(multigrid::Relax);
CUDA_FOR_EACH_CELL(multigrid::Restrict);
CUDA_FOR_EACH_CELL(multigrid::Correct);
CUDA_REDUCE(multigrid::LargestSize);

}  // namespace dynascope
