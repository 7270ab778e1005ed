#include "kernels/core/backend.h"

#include <omp.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "kernels/core/cuda_check.h"

namespace dynascope {
namespace {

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
  cudaError_t status = cudaGetDeviceProperties(&device, 0);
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
  // A container or batch job may be allowed less than the machine has.
  if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    available = std::min(available, limit);
  }
  return available;
}

}  // namespace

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
