#include "kernels/core/heavy_launch.cuh"
#include "kernels/core/work_list.cuh"
#include "kernels/granular/feed_kernels.h"
#include "kernels/granular/report_kernels.h"

namespace dynascope {

CUDA_FOR_EACH_HEAVY(granular::PressWallsWith<false>);
CUDA_FOR_EACH_HEAVY(granular::PressWallsWith<true>);
CUDA_COMPACT(granular::PickClosePairs);
CUDA_FOR_EACH_HEAVY(granular::PressPolyhedra);
CUDA_FOR_EACH_HEAVY(granular::MovePolyhedra);
CUDA_FOR_EACH(granular::HoldGrains);

CUDA_REDUCE(granular::KeyByCell);
CUDA_FOR_EACH(granular::Reorder);
CUDA_FOR_EACH(granular::FindCellStarts);
CUDA_COLLECT(granular::EmitPairs);
CUDA_COLLECT(granular::EmitWallSlots);
CUDA_COLLECT(granular::EmitGrainsNearWalls);
CUDA_FOR_EACH(granular::CarrySprings);
CUDA_FOR_EACH_HEAVY(granular::CarryWallSlots);

CUDA_FOR_EACH(granular::MarkTakenSites);
CUDA_COLLECT(granular::EmitNewGrains);
CUDA_FOR_EACH(granular::AddGrains);

CUDA_REDUCE(granular::SurveyGrains);
CUDA_REDUCE(granular::GlanceAtGrains);
CUDA_REDUCE(granular::ReadMeter);
CUDA_REDUCE(granular::WeighSolid);
CUDA_FOR_EACH(granular::WriteGrains);
CUDA_COLLECT(granular::EmitLinks);
CUDA_FOR_EACH(granular::UnpackLinks);
CUDA_FOR_EACH(granular::AveragePressure);
CUDA_FOR_EACH(granular::WriteFacets);

}  // namespace dynascope
