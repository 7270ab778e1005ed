// The CUDA runtime, for the few files that call it.
#pragma once

#if DYNASCOPE_CUDA
#include <cuda_runtime_api.h>

#include <string>

#include "kernels/core/error.h"

namespace dynascope {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw ResourceError(std::string("the GPU failed while ") + action + ": " + cudaGetErrorString(status));
}

// Whether this build holds code that the GPU can run.
cudaError_t probe_kernel_image();

}  // namespace dynascope
#endif
