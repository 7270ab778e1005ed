#include "kernels/core/work_list.cuh"
#include "kernels/granular/feed_kernels.h"
#include "kernels/granular/heavy_launch.h"
#include "kernels/granular/report_kernels.h"

namespace dynascope {

// Small blocks spread a short list over every multiprocessor. The kernel's tables are read where they lie.
constexpr int kHeavyBlock = 64;

template <class Kernel>
__global__ void __launch_bounds__(kHeavyBlock, 8) each_heavy_item(Index count, const __grid_constant__ Kernel kernel) {
  const Index i = Index{blockIdx.x} * kHeavyBlock + threadIdx.x;
  if (i < count) kernel(i);
}

template <class Kernel>
void cuda_for_each_heavy(Executor& executor, Index count, const Kernel& kernel) {
  each_heavy_item<<<blocks_for(count, kHeavyBlock), kHeavyBlock, 0, executor.stream()>>>(count, kernel);
  CHECK_LAUNCH();
}

#define CUDA_FOR_EACH_HEAVY(Kernel) template void cuda_for_each_heavy(Executor&, Index, const Kernel&)

CUDA_FOR_EACH_HEAVY(granular::PressWallsWith<false>);
CUDA_FOR_EACH_HEAVY(granular::PressWallsWith<true>);
CUDA_FOR_EACH_HEAVY(granular::StepSpheres);
CUDA_SIFT(granular::PickClosePairs);
CUDA_FOR_EACH_HEAVY(granular::PressPairs);
CUDA_FOR_EACH_HEAVY(granular::StepPolyhedra);

CUDA_REDUCE(granular::KeyByCell);
CUDA_FOR_EACH(granular::Reorder);
CUDA_FOR_EACH(granular::FindCellStarts);
CUDA_COLLECT(granular::EmitNeighbours);
CUDA_COLLECT(granular::EmitWallSlots);
CUDA_COLLECT(granular::EmitGrainsNearWalls);
CUDA_FOR_EACH(granular::CarrySprings);
CUDA_COLLECT(granular::EmitPairs);

CUDA_FOR_EACH(granular::MarkTakenSites);
CUDA_COLLECT(granular::EmitNewGrains);
CUDA_FOR_EACH(granular::AddGrains);

CUDA_REDUCE(granular::SurveyGrains);
CUDA_REDUCE(granular::WeighSolid);
CUDA_FOR_EACH(granular::WriteGrains);
CUDA_COLLECT(granular::EmitLinks);
CUDA_FOR_EACH(granular::UnpackLinks);
CUDA_FOR_EACH(granular::AveragePressure);
CUDA_FOR_EACH(granular::WriteFacets);

}  // namespace dynascope
