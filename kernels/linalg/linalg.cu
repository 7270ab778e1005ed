// The kernels of graph/ and linalg/, in one file because each .cu file adds seconds to a build.
#include "kernels/core/work_list.cuh"
#include "kernels/graph/chain_kernels.h"
#include "kernels/graph/components.h"
#include "kernels/graph/kirchhoff_kernels.h"
#include "kernels/graph/topological_sweep.h"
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
CUDA_COLLECT(EmitJunctions);
CUDA_COLLECT(EmitLinks);
CUDA_FOR_EACH(FollowLinks);

CUDA_FOR_EACH(SumResistances);
CUDA_FOR_EACH(AssembleRows);
CUDA_FOR_EACH(ApplyCorrection);
CUDA_REDUCE(FindInflows);
CUDA_REDUCE(SumInflows);
CUDA_ACCUMULATE(UpdateDirection);
CUDA_ACCUMULATE(UpdateSolution);
CUDA_FOR_EACH(WriteSegmentFlows);

CUDA_COMPACT(PickSources);

CUDA_FOR_EACH_CELL(multigrid::Relax);
CUDA_FOR_EACH_CELL(multigrid::Restrict);
CUDA_FOR_EACH_CELL(multigrid::Correct);
CUDA_REDUCE(multigrid::MaxNorm);

}  // namespace dynascope
