#include "kernels/core/launch.cuh"
#include "kernels/fluid/transfer_kernels.h"

namespace dynascope {

using TransferSpecies = fluid::Transfer<fluid::SampleSpecies, fluid::StoreSpecies>;
template <class T, int Dimensions, template <class, int> class Source>
using TransferFlow = fluid::Transfer<Source<T, Dimensions>, fluid::StoreFlow<T, Dimensions>>;

#define CUDA_TRANSFERS(T, Dimensions)                                                                   \
  template void cuda_for_each(Executor&, Index, const TransferFlow<T, Dimensions, fluid::FromParent>&); \
  template void cuda_for_each(Executor&, Index, const TransferFlow<T, Dimensions, fluid::FromChildren>&)

CUDA_FOR_EACH(TransferSpecies);
CUDA_TRANSFERS(float, 2);
CUDA_TRANSFERS(float, 3);
CUDA_TRANSFERS(fluid::Fixed, 2);
CUDA_TRANSFERS(fluid::Fixed, 3);

}  // namespace dynascope
