// The CUDA driver's own functions. Its library is opened on first use, so it is not needed to start.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "kernels/core/cuda_check.h"
#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"

namespace dynascope {

inline void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library;
}

template <class Function>
Function* find_function(void* library, const char* name) {
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr)
    throw ResourceError(std::string(name) + " is missing. Install the CUDA Toolkit and driver again");
  return reinterpret_cast<Function*>(found);
}

#define DRIVER(name) find_function<decltype(name)>(driver_library(), #name)

inline void check_driver(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  const char* why = "an unknown error";
  DRIVER(cuGetErrorString)(status, &why);
  throw ResourceError(std::string("the GPU failed while ") + action + ": " + why);
}

// The driver's functions act on the thread's context, which the runtime sets only when it is called.
inline void use_context() { check_cuda(cudaSetDevice(chosen_gpu()), "choosing the GPU"); }

}  // namespace dynascope
