#include "kernels/core/backend.h"

#include <omp.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "kernels/core/cgroup.h"
#include "kernels/core/cuda_check.h"
#include "kernels/core/gpu_choice.h"

namespace dynascope {
namespace {

int gpu_turn = 0;

GpuInfo probe_gpu() {
  GpuInfo gpu;
#if DYNASCOPE_CUDA
  cudaRuntimeGetVersion(&gpu.runtime_version);
  cudaDriverGetVersion(&gpu.driver_version);
  if (gpu.driver_version == 0) {
    gpu.why_not = "no NVIDIA driver is installed";
    return gpu;
  }
  cudaDeviceProp device{};
  cudaError_t status = cudaGetDeviceProperties(&device, chosen_gpu());
  if (status == cudaSuccess) status = cudaSetDevice(chosen_gpu());
  if (status == cudaSuccess) status = probe_kernel_image();
  if (status != cudaSuccess) {
    cudaGetLastError();
    gpu.why_not = std::string("CUDA reports: ") + cudaGetErrorString(status);
    if (status == cudaErrorInsufficientDriver) gpu.why_not += "; update the NVIDIA driver";
    if (status == cudaErrorNoKernelImageForDevice) gpu.why_not += "; rebuild with the release preset";
    return gpu;
  }
  gpu.usable = true;
  gpu.name = device.name;
  gpu.memory = device.totalGlobalMem;
  gpu.shared_memory = device.sharedMemPerBlockOptin;
  gpu.multiprocessors = device.multiProcessorCount;
  gpu.compute_capability = device.major * 10 + device.minor;
#else
  gpu.why_not = "this build has no CUDA back end; install CUDA Toolkit 12 or later and build again";
#endif
  return gpu;
}

std::size_t free_host_memory() {
  std::size_t available = std::numeric_limits<std::size_t>::max();
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::size_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) available = kibibytes * 1024;
  }
  return std::min(available, memory_left_in_cgroup());
}

}  // namespace

void take_gpu_in_turn(int turn) { gpu_turn = turn; }

int chosen_gpu() {
  static const int chosen = [] {
    int count = 0;
#if DYNASCOPE_CUDA
    if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();
#endif
    return gpu_turn % std::max(count, 1);
  }();
  return chosen;
}

void use_chosen_gpu() noexcept {
#if DYNASCOPE_CUDA
  // If it fails, so does the call that follows, which reports it.
  thread_local bool is_set = false;
  if (!is_set) is_set = cudaSetDevice(chosen_gpu()) == cudaSuccess;
#endif
}

void wait_for_chosen_gpu() {
#if DYNASCOPE_CUDA
  use_chosen_gpu();
  check_cuda(cudaDeviceSynchronize(), "running kernels");
#endif
}

const GpuInfo& gpu_info() {
  static const GpuInfo gpu = probe_gpu();
  return gpu;
}

const char* backend_name(Backend backend) { return backend == Backend::Cuda ? "cuda" : "cpu"; }

int default_cpu_threads() { return omp_get_max_threads(); }

std::size_t free_memory([[maybe_unused]] Backend backend) {
#if DYNASCOPE_CUDA
  if (backend == Backend::Cuda) {
    std::size_t available = 0;
    std::size_t total = 0;
    use_chosen_gpu();
    check_cuda(cudaMemGetInfo(&available, &total), "asking for free memory");
    return available;
  }
#endif
  return free_host_memory();
}

VectorIsa vector_isa() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
    return VectorIsa::Avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return VectorIsa::Avx2;
#endif
  return VectorIsa::Baseline;
}

const char* isa_name(VectorIsa isa) {
  if (isa == VectorIsa::Avx512) return "AVX-512";
  return isa == VectorIsa::Avx2 ? "AVX2" : "baseline";
}

}  // namespace dynascope
