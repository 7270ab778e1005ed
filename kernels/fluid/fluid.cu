#include "kernels/core/heavy_launch.cuh"
#include "kernels/fluid/assign_kernels.h"
#include "kernels/fluid/field_kernels.h"
#include "kernels/fluid/flow_rows.h"
#include "kernels/fluid/list_kernels.h"
#include "kernels/fluid/opening_kernels.h"
#include "kernels/fluid/point_kernels.h"
#include "kernels/fluid/pore_diffusion.h"
#include "kernels/fluid/porous_drag.h"

namespace dynascope {

CUDA_COLLECT(fluid::ListFluidBlocks);
CUDA_FOR_EACH(fluid::NumberBlocks);

CUDA_COLLECT(fluid::ListWallCells);
CUDA_COLLECT(fluid::ListLinks);
CUDA_FOR_EACH(fluid::SetLinkFractions);
CUDA_FOR_EACH(fluid::AssignUnmetLinks);
CUDA_FOR_EACH(fluid::TransferLinkHistory);
CUDA_FOR_EACH(fluid::RefillFreshCells);
CUDA_REDUCE(fluid::FindOwnCells);
CUDA_FOR_EACH(fluid::MarkOutlet);

CUDA_FOR_EACH(fluid::AssignOpenings);
CUDA_FOR_EACH(fluid::CountOpeningLinks);
CUDA_FOR_EACH_HEAVY(fluid::SampleOpenings);
CUDA_FOR_EACH(fluid::FinishOpenings);
CUDA_FOR_EACH_HEAVY(fluid::MeasureOpenings);

CUDA_FOR_EACH(fluid::ApplyPorousDrag);
CUDA_REDUCE(fluid::SumPorousDrag);

CUDA_FOR_EACH_CELL(fluid::InitialiseFlow);
CUDA_FOR_EACH_CELL(fluid::InitialiseConduction);
CUDA_FOR_EACH_CELL(fluid::ScaleFlow);
CUDA_FOR_EACH_CELL(fluid::AssignField);
CUDA_FOR_EACH_CELL(fluid::RestoreNaturalLayout<float>);
CUDA_FOR_EACH_CELL(fluid::RestoreNaturalLayout<fluid::Half>);
CUDA_REDUCE_CELLS(fluid::ReduceFlow<fluid::SummariseFlow>);
CUDA_REDUCE_CELLS(fluid::ReduceFlow<fluid::SumEnergy>);
CUDA_REDUCE_CELLS(fluid::ReduceFlow<fluid::SumDensity>);
CUDA_REDUCE_CELLS(fluid::ReduceFlow<fluid::SumHeatFlux>);

CUDA_FOR_EACH_CELL(fluid::WriteVelocity);
CUDA_FOR_EACH_HEAVY(fluid::ForEachInBoxes<fluid::WriteVelocity>);
CUDA_FOR_EACH_HEAVY(fluid::ForEachInBoxes<fluid::WritePressure>);
CUDA_FOR_EACH_HEAVY(fluid::ForEachInBoxes<fluid::WriteVortexField>);
CUDA_FOR_EACH_HEAVY(fluid::ForEachInBoxes<fluid::WriteSolid>);
CUDA_FOR_EACH_HEAVY(fluid::ForEachInBoxes<fluid::WriteScaled>);
CUDA_FOR_EACH_CELL(fluid::WritePressure);
CUDA_FOR_EACH_CELL(fluid::WriteSolid);
CUDA_FOR_EACH_CELL(fluid::WriteScaled);
CUDA_FOR_EACH_CELL(fluid::WriteVortexField);
CUDA_FOR_EACH_CELL(fluid::AddToAverages);
CUDA_FOR_EACH_CELL(fluid::ResampleBlock);

CUDA_FOR_EACH_CELL(fluid::LinkPores);
CUDA_FOR_EACH(fluid::StepPores<2>);
CUDA_FOR_EACH(fluid::StepPores<3>);
CUDA_REDUCE(fluid::SumPores);
CUDA_FOR_EACH_CELL(fluid::WritePoreField);
CUDA_REDUCE(fluid::StartDiffusion);
CUDA_REDUCE(fluid::ApplyDiffusion);
CUDA_REDUCE(fluid::ReduceResidual);
CUDA_FOR_EACH(fluid::TurnDirection);

CUDA_FOR_EACH(fluid::MoveTracers);
CUDA_COLLECT(fluid::ListSmoke);
CUDA_FOR_EACH(fluid::WriteSmoke);
CUDA_FOR_EACH(fluid::WriteSurfaceFields);

}  // namespace dynascope
