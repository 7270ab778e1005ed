#include "kernels/core/launch.cuh"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope {

CUDA_FOR_EACH(fluid::SampleOutlet);
CUDA_FOR_EACH(fluid::ApplyCuts);
CUDA_REDUCE(fluid::SumBodyForce);

CUDA_FOR_EACH(fluid::MarkCutEdges);
CUDA_REDUCE_CELLS(fluid::SpreadAir);
CUDA_REDUCE_CELLS(fluid::AddDrawing);
CUDA_FOR_EACH(fluid::ListCuts);

CUDA_FOR_EACH_CELL(fluid::StartFlow);
CUDA_FOR_EACH_CELL(fluid::ScaleFlow);
CUDA_FOR_EACH_CELL(fluid::Settle);
CUDA_FOR_EACH_CELL(fluid::WriteVelocity);
CUDA_FOR_EACH_CELL(fluid::WritePressure);
CUDA_FOR_EACH_CELL(fluid::WriteSolid);
CUDA_FOR_EACH_CELL(fluid::WriteRotation);
CUDA_REDUCE_CELLS(fluid::SummariseFlow);

}  // namespace dynascope
