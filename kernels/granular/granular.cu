#include "kernels/core/heavy_launch.cuh"
#include "kernels/core/work_list.cuh"
#include "kernels/granular/array_kernels.h"
#include "kernels/granular/feed_kernels.h"
#include "kernels/granular/output_kernels.h"
#include "kernels/granular/region_kernels.h"

namespace dynascope {

CUDA_FOR_EACH_HEAVY(granular::WallForcesKernel<false>);
CUDA_FOR_EACH_HEAVY(granular::WallForcesKernel<true>);
CUDA_COMPACT(granular::SelectClosePairs);
CUDA_FOR_EACH_HEAVY(granular::PolyhedronForces);
CUDA_FOR_EACH_HEAVY(granular::IntegratePolyhedra);
CUDA_FOR_EACH(granular::FixGrains);

CUDA_REDUCE(granular::KeyByCell);
CUDA_FOR_EACH(granular::Reorder);
CUDA_FOR_EACH(granular::FindCellStarts);
CUDA_COLLECT(granular::EmitPairs);
CUDA_COLLECT(granular::EmitWallContacts);
CUDA_COLLECT(granular::EmitGrainsNearWalls);
CUDA_FOR_EACH(granular::TransferPairHistory);
CUDA_FOR_EACH_HEAVY(granular::TransferWallHistory);

CUDA_FOR_EACH(granular::MarkTakenSites);
CUDA_COLLECT(granular::EmitNewGrains);
CUDA_FOR_EACH(granular::AddGrains);

CUDA_FOR_EACH(granular::KeyById);
CUDA_FOR_EACH(granular::ReadGrainRows);
CUDA_FOR_EACH(granular::AssignGrainRows);
CUDA_FOR_EACH(granular::AddAppliedForces);

CUDA_REDUCE(granular::SumGrains);
CUDA_REDUCE(granular::MonitorGrains);
CUDA_FOR_EACH(granular::AddWallLoads);
CUDA_REDUCE(granular::WeighGrains);
CUDA_REDUCE(granular::MarkRemoved);
CUDA_REDUCE(granular::ReadMeter);
CUDA_REDUCE(granular::SumSolidFraction);
CUDA_FOR_EACH(granular::WriteGrains);
CUDA_COLLECT(granular::EmitContacts);
CUDA_FOR_EACH(granular::UnpackContacts);
CUDA_FOR_EACH(granular::AveragePressure);
CUDA_FOR_EACH(granular::WriteFacets);

}  // namespace dynascope
