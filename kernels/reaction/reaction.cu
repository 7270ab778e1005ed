// Compiled with FP32 subnormals flushed to zero, as NVRTC's kernels are.
#include "kernels/core/launch.cuh"
#include "kernels/reaction/gray_scott.h"
#include "kernels/reaction/history_kernels.h"
#include "kernels/reaction/plain_kernels.h"
#include "kernels/reaction/resident.cuh"

#define IN_BOTH_PRECISIONS(INSTANTIATE, Kernel) \
  INSTANTIATE(Kernel<float>);                   \
  INSTANTIATE(Kernel<double>)

namespace dynascope {

IN_BOTH_PRECISIONS(CUDA_FOR_EACH_CELL, reaction::Interpret);
IN_BOTH_PRECISIONS(CUDA_FOR_EACH, reaction::GatherTaps);
IN_BOTH_PRECISIONS(CUDA_FOR_EACH, reaction::SumMemoryTerm);
IN_BOTH_PRECISIONS(CUDA_FOR_EACH, reaction::RecordChange);
IN_BOTH_PRECISIONS(CUDA_FOR_EACH, reaction::FoldIntoModes);
IN_BOTH_PRECISIONS(CUDA_FOR_EACH, reaction::SumWholeHistory);
IN_BOTH_PRECISIONS(CUDA_REDUCE, reaction::FindExtremes);
IN_BOTH_PRECISIONS(CUDA_REDUCE, reaction::SumMoments);
IN_BOTH_PRECISIONS(CUDA_REDUCE, reaction::SumTrial);
CUDA_FOR_EACH(reaction::ConvertToFloat);

namespace reaction {
namespace {

template <int Dimensions>
__global__ void __launch_bounds__(kBlock) gray_scott_once(const __grid_constant__ Arguments<float> arguments) {
  step_once<GrayScott<Dimensions>>(arguments, {1, 1, Dimensions - 2});
}

__global__ void __launch_bounds__(kMarch2d.threads(), 1)
    gray_scott_march_2d(const __grid_constant__ Arguments<float> arguments) {
  March<GrayScott<2>, kMarch2d>(arguments).run();
}

__global__ void __launch_bounds__(kMarch3d.threads(), 1)
    gray_scott_march_3d(const __grid_constant__ Arguments<float> arguments) {
  March<GrayScott<3>, kMarch3d>(arguments).run();
}

__global__ void __launch_bounds__(kResidentThreads, 1) gray_scott_resident(const Arguments<float>* all) {
  step_resident<GrayScott<2>, kResidentWords / 2>(all);
}

}  // namespace

void* resident_gray_scott_kernel() {
  cudaFunction_t function = nullptr;
  check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(gray_scott_resident)), "finding a kernel");
  return function;
}

void* gray_scott_kernel(int dimensions, bool marching) {
  const auto once = dimensions == 2 ? gray_scott_once<2> : gray_scott_once<3>;
  const auto march = dimensions == 2 ? gray_scott_march_2d : gray_scott_march_3d;
  cudaFunction_t function = nullptr;
  check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(marching ? march : once)),
             "finding a kernel");
  return function;
}

}  // namespace reaction
}  // namespace dynascope
