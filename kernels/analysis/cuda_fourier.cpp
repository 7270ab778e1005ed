#include <cufft.h>
#include <dlfcn.h>

#include <memory>
#include <string>

#include "kernels/analysis/spectrum_kernels.h"
#include "kernels/core/error.h"

namespace dynascope::analysis {
namespace {

void* open_cufft() {
  for (const std::string folder : {DYNASCOPE_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/", ""}) {
    const std::string name = folder + "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
    if (void* library = dlopen(name.c_str(), RTLD_LAZY)) return library;
  }
  return nullptr;
}

void* cufft_function(const char* name) {
  static void* const library = open_cufft();
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr)
    throw ResourceError("a field's spectrum needs cuFFT, which is missing. Install the CUDA Toolkit");
  return found;
}

#define CUFFT(name) (reinterpret_cast<decltype(&(name))>(cufft_function(#name)))

void check(cufftResult result) {
  if (result == CUFFT_SUCCESS) return;
  throw ResourceError("cuFFT failed with code " + std::to_string(result) +
                      ". Lower the resolution, or close other programs");
}

}  // namespace

void transform_on_gpu(Executor& executor, Int3 points, Complex* values) {
  std::vector<int> sides;
  for (const int side : {points.z, points.y, points.x}) {
    if (side > 1) sides.push_back(side);
  }
  if (sides.empty()) return;
  cufftHandle plan = 0;
  check(CUFFT(cufftPlanMany)(&plan, static_cast<int>(sides.size()), sides.data(), nullptr, 1, 0, nullptr, 1, 0,
                             CUFFT_C2C, 1));
  const std::unique_ptr<cufftHandle, void (*)(cufftHandle*)> owner(&plan,
                                                                   [](cufftHandle* own) { CUFFT(cufftDestroy)(*own); });
  check(CUFFT(cufftSetStream)(plan, executor.stream()));
  auto* data = reinterpret_cast<cufftComplex*>(values);
  check(CUFFT(cufftExecC2C)(plan, data, data, CUFFT_FORWARD));
  executor.wait();
}

}  // namespace dynascope::analysis
