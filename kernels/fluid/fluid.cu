#include "kernels/core/heavy_launch.cuh"
#include "kernels/fluid/field_kernels.h"
#include "kernels/fluid/flow_rows.h"
#include "kernels/fluid/list_kernels.h"
#include "kernels/fluid/point_kernels.h"
#include "kernels/fluid/pore_kernels.h"
#include "kernels/fluid/scalar_kernels.h"

namespace dynascope {

CUDA_COLLECT(fluid::ListWallCells);
CUDA_COLLECT(fluid::ListLinks);
CUDA_FOR_EACH(fluid::MeasureLinks);
CUDA_FOR_EACH(fluid::CarryOver);
CUDA_FOR_EACH(fluid::Refill);
CUDA_REDUCE(fluid::FindOwnCells);
CUDA_FOR_EACH(fluid::MarkOutlet);

CUDA_FOR_EACH_CELL(fluid::StepScalar);

CUDA_FOR_EACH_CELL(fluid::StartFlow);
CUDA_FOR_EACH_CELL(fluid::StartConduction);
CUDA_FOR_EACH_CELL(fluid::ScaleFlow);
CUDA_FOR_EACH_CELL(fluid::Settle<float>);
CUDA_FOR_EACH_CELL(fluid::Settle<fluid::Half>);
CUDA_REDUCE_CELLS(fluid::OnFlow<fluid::SummariseFlow>);
CUDA_REDUCE_CELLS(fluid::OnFlow<fluid::SumEnergy>);
CUDA_REDUCE_CELLS(fluid::OnFlow<fluid::SumHeatFlux>);

CUDA_FOR_EACH_CELL(fluid::WriteVelocity);
CUDA_FOR_EACH_HEAVY(fluid::InWindows<fluid::WriteVelocity>);
CUDA_FOR_EACH_HEAVY(fluid::InWindows<fluid::WritePressure>);
CUDA_FOR_EACH_HEAVY(fluid::InWindows<fluid::WriteRotation>);
CUDA_FOR_EACH_HEAVY(fluid::InWindows<fluid::WriteSolid>);
CUDA_FOR_EACH_HEAVY(fluid::InWindows<fluid::WriteScaled>);
CUDA_FOR_EACH_CELL(fluid::WritePressure);
CUDA_FOR_EACH_CELL(fluid::WriteSolid);
CUDA_FOR_EACH_CELL(fluid::WriteScaled);
CUDA_FOR_EACH_CELL(fluid::WriteRotation);
CUDA_FOR_EACH_CELL(fluid::AddToAverages);

CUDA_FOR_EACH_CELL(fluid::LinkPores);
CUDA_FOR_EACH(fluid::StepPores<2>);
CUDA_FOR_EACH(fluid::StepPores<3>);
CUDA_REDUCE(fluid::SumPores);
CUDA_FOR_EACH_CELL(fluid::WritePoreField);

CUDA_FOR_EACH(fluid::MoveTracers);
CUDA_COLLECT(fluid::ListSmoke);
CUDA_FOR_EACH(fluid::WriteSmoke);
CUDA_FOR_EACH(fluid::WriteSkin);

}  // namespace dynascope
