#include "kernels/core/runtime_module.h"

#include "kernels/core/error.h"

#if DYNASCOPE_CUDA
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include "kernels/core/driver.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace dynascope {
namespace {

constexpr std::size_t kMaxRemembered = 64;

// NVRTC has no standard library, and our headers need only this much of one.
constexpr std::array<EmbeddedFile, 3> kStandardHeaders = {
    {{"cstdint",
      "#pragma once\nnamespace std { using int16_t = short; using int64_t = long long; using uint8_t = unsigned char;"
      "using uint32_t = unsigned; using uint64_t = unsigned long long; }"},
     {"cmath", "#pragma once\nnamespace std { using ::fabs; using ::floor; using ::fma; using ::sqrt; }"},
     {"cstring", ""}}};

void* open_nvrtc() {
  const std::string major = std::to_string(CUDART_VERSION / 1000);
  const std::string builtins = "libnvrtc-builtins.so." + major + "." + std::to_string(CUDART_VERSION % 1000 / 10);
  for (const std::string folder : {DYNASCOPE_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/", ""}) {
    // NVRTC opens its built-ins by name alone, so it finds them in a folder of its own only if they are loaded.
    dlopen((folder + builtins).c_str(), RTLD_LAZY);
    if (void* library = dlopen((folder + "libnvrtc.so." + major).c_str(), RTLD_LAZY)) return library;
  }
  return nullptr;
}

void* nvrtc_library() {
  static void* const library = open_nvrtc();
  return library;
}

#define NVRTC(name) find_function<decltype(name)>(nvrtc_library(), #name)

std::string compile(const std::string& source, std::span<const EmbeddedFile> headers, int compute_capability) {
  std::vector<std::string> texts;
  for (const auto& files : {headers, std::span<const EmbeddedFile>(kStandardHeaders)}) {
    for (const EmbeddedFile& file : files)
      texts.insert(texts.end(), {std::string(file.name), std::string(file.content)});
  }
  std::vector<const char*> names;
  std::vector<const char*> contents;
  for (std::size_t i = 0; i < texts.size(); ++i) (i % 2 == 0 ? names : contents).push_back(texts[i].c_str());

  nvrtcProgram program = nullptr;
  nvrtcResult status = NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "generated.cu",
                                                 static_cast<int>(names.size()), contents.data(), names.data());
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, NVRTC(nvrtcDestroyProgram));
  const std::string target = "--gpu-architecture=sm_" + std::to_string(compute_capability);
  const std::array options = {target.c_str(), "--std=c++20", "--fmad=false", "--ftz=true", "-default-device"};
  if (status == NVRTC_SUCCESS) status = NVRTC(nvrtcCompileProgram)(program, options.size(), options.data());
  std::size_t size = 0;
  if (status != NVRTC_SUCCESS) {
    NVRTC(nvrtcGetProgramLogSize)(program, &size);
    std::string log(size, '\0');
    NVRTC(nvrtcGetProgramLog)(program, log.data());
    throw ResourceError(std::string("NVRTC failed (") + NVRTC(nvrtcGetErrorString)(status) +
                        "): " + log.substr(0, 2000));
  }
  NVRTC(nvrtcGetCUBINSize)(program, &size);
  std::string machine_code(size, '\0');
  NVRTC(nvrtcGetCUBIN)(program, machine_code.data());
  return machine_code;
}

}  // namespace

bool has_runtime_compiler(int compute_capability) {
  int count = 0;
  if (nvrtc_library() == nullptr || NVRTC(nvrtcGetNumSupportedArchs)(&count) != NVRTC_SUCCESS) return false;
  std::vector<int> known(count);
  return NVRTC(nvrtcGetSupportedArchs)(known.data()) == NVRTC_SUCCESS &&
         std::ranges::count(known, compute_capability) > 0;
}

std::string compile_for_gpu(const std::string& source, std::span<const EmbeddedFile> headers, int compute_capability) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::string>, std::shared_future<std::string>> remembered;
  std::unique_lock lock(mutex);
  if (remembered.size() == kMaxRemembered) remembered.clear();
  // The first to ask compiles it, and the other cases of a sweep wait for that.
  const std::shared_future<std::string> machine_code =
      remembered
          .try_emplace({compute_capability, source},
                       std::async(std::launch::deferred, [=] { return compile(source, headers, compute_capability); }))
          .first->second;
  lock.unlock();
  return machine_code.get();
}

std::future<void> wake_runtime_compiler(int compute_capability) {
  static std::atomic_flag woken;
  if (woken.test_and_set()) return {};
  return std::async(std::launch::async, [compute_capability] {
    if (has_runtime_compiler(compute_capability))
      compile("__global__ void first(float* x) { *x = sqrtf(*x); }", {}, compute_capability);
  });
}

RuntimeModule::RuntimeModule(Executor& executor, const std::string& machine_code) : executor_(executor) {
  use_context();
  CUmodule module = nullptr;
  check_driver(DRIVER(cuModuleLoadData)(&module, machine_code.data()), "loading compiled equations");
  module_ = module;
}

RuntimeModule::~RuntimeModule() {
  cudaStreamSynchronize(executor_.stream());
  if (void* unload = dlsym(driver_library(), "cuModuleUnload")) {
    reinterpret_cast<decltype(&cuModuleUnload)>(unload)(static_cast<CUmodule>(module_));
  }
}

void* RuntimeModule::function(const char* name) const {
  CUfunction found = nullptr;
  check_driver(DRIVER(cuModuleGetFunction)(&found, static_cast<CUmodule>(module_), name), name);
  return found;
}

GpuFunction::GpuFunction(void* handle, Int3 threads, int shared_bytes)
    : handle_(handle), threads_(threads), shared_bytes_(shared_bytes) {
  // Others may be using the same kernel with more.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  use_context();
  int reserved = 0;
  DRIVER(cuFuncGetAttribute)(&reserved, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             static_cast<CUfunction>(handle));
  if (shared_bytes <= reserved) return;
  check_driver(DRIVER(cuFuncSetAttribute)(static_cast<CUfunction>(handle),
                                          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
               "reserving shared memory");
}

int GpuFunction::resident_blocks() const {
  int blocks = 0;
  check_driver(DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(
                   &blocks, static_cast<CUfunction>(handle_), static_cast<int>(cell_count(threads_)), shared_bytes_),
               "sizing a launch");
  return blocks;
}

void GpuFunction::launch(Executor& executor, Int3 blocks, const void* argument) const {
  static const auto launch_kernel = DRIVER(cuLaunchKernel);
  use_context();
  void* pointer = const_cast<void*>(argument);
  check_driver(launch_kernel(static_cast<CUfunction>(handle_), blocks.x, blocks.y, blocks.z, threads_.x, threads_.y,
                             threads_.z, shared_bytes_, executor.stream(), &pointer, nullptr),
               "running compiled equations");
}

}  // namespace dynascope

#else

namespace dynascope {

bool has_runtime_compiler(int /*compute_capability*/) { return false; }
std::future<void> wake_runtime_compiler(int /*compute_capability*/) { return {}; }

std::string compile_for_gpu(const std::string& /*source*/, std::span<const EmbeddedFile> /*headers*/,
                            int /*compute_capability*/) {
  throw ResourceError("this build has no CUDA back end");
}

}  // namespace dynascope
#endif
