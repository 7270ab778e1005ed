#include "kernels/core/launch.cuh"
#include "kernels/fluid/species_balance.h"

namespace dynascope {

CUDA_FOR_EACH_STORED(fluid::ClassifyCells);
CUDA_FOR_EACH_STORED(fluid::StepSpecies<2, false>);
CUDA_FOR_EACH_STORED(fluid::StepSpecies<2, true>);
CUDA_FOR_EACH_STORED(fluid::StepSpecies<3, false>);
CUDA_FOR_EACH_STORED(fluid::StepSpecies<3, true>);
CUDA_FOR_EACH_STORED(fluid::UseRoom);
CUDA_FOR_EACH_STORED(fluid::FillSpecies);
CUDA_FOR_EACH_CELL(fluid::PaintSpecies);
CUDA_FOR_EACH(fluid::ExchangeAtFaces);
CUDA_FOR_EACH(fluid::ExchangeAtWalls);
CUDA_FOR_EACH(fluid::MeasureContacts);
CUDA_FOR_EACH(fluid::RefillSpecies);
CUDA_REDUCE_CELLS(fluid::ReduceFlow<fluid::SumSpecies>);

}  // namespace dynascope
