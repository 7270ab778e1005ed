#include "kernels/core/executor.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "kernels/core/cuda_check.h"
#include "kernels/core/error.h"

namespace dynascope {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

void* allocate_host(std::size_t bytes) {
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  // Stencils walk many distant streams at once, which small pages punish.
  if (memory != nullptr && alignment == kHugePage) madvise(memory, rounded, MADV_HUGEPAGE);
  return memory;
}

// Gives each thread one contiguous share of `bytes`, large enough for the C library to bypass the cache.
template <class Work>
void share_bytes(int threads, std::size_t bytes, Work work) {
  const int shares = bytes < kHugePage ? 1 : threads;
  const std::size_t share = (bytes / shares + 4096) / 4096 * 4096;
#pragma omp parallel for num_threads(threads) if (shares > 1)
  for (int i = 0; i < shares; ++i) {
    const std::size_t first = std::min(bytes, share * i);
    work(first, std::min(share, bytes - first));
  }
}

}  // namespace

Executor::Executor(Backend backend, int threads)
    : backend_(backend), threads_(threads > 0 ? threads : default_cpu_threads()) {
  if (!on_gpu()) return;
  if (!gpu_info().usable) {
    throw ResourceError("the CUDA back end cannot run: " + gpu_info().why_not + ". Use --backend cpu");
  }
#if DYNASCOPE_CUDA
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  check_cuda(cudaMallocHost(&staging_, kStagingBytes), "pinning host memory");
#endif
}

Executor::~Executor() {
#if DYNASCOPE_CUDA
  if (!on_gpu()) return;
  cudaStreamSynchronize(stream_);
  cudaStreamDestroy(stream_);
  cudaFreeHost(staging_);
#endif
}

void* Executor::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = on_gpu() ? nullptr : allocate_host(bytes);
#if DYNASCOPE_CUDA
  if (on_gpu()) {
    const cudaError_t status = cudaMalloc(&memory, bytes);
    check_cuda(status == cudaErrorMemoryAllocation ? cudaSuccess : status, "allocating memory");
    cudaGetLastError();
  }
#endif
  if (memory == nullptr) {
    throw ResourceError(std::string("out of ") + (on_gpu() ? "GPU " : "") + "memory: " + std::to_string(bytes >> 20U) +
                        " MiB more were needed. Lower the resolution, or close other programs");
  }
  allocated_ += bytes;
  return memory;
}

void Executor::release(void* memory, std::size_t bytes) noexcept {
  if (memory == nullptr) return;
  allocated_ -= bytes;
#if DYNASCOPE_CUDA
  if (on_gpu()) {
    cudaFree(memory);
    return;
  }
#endif
  std::free(memory);
}

void Executor::fill(void* memory, int byte, std::size_t bytes) {
  if (bytes == 0) return;
#if DYNASCOPE_CUDA
  if (on_gpu()) return check_cuda(cudaMemsetAsync(memory, byte, bytes, stream_), "clearing memory");
#endif
  share_bytes(threads_, bytes,
              [=](std::size_t at, std::size_t count) { std::memset(static_cast<char*>(memory) + at, byte, count); });
}

void Executor::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
#if DYNASCOPE_CUDA
  if (on_gpu()) return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying memory");
#endif
  share_bytes(threads_, bytes, [=](std::size_t at, std::size_t count) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, count);
  });
}

void Executor::upload(void* to, const void* host, std::size_t bytes) {
  copy(to, host, bytes);
  wait();
}

void Executor::download(void* host, const void* from, std::size_t bytes) {
  if (!on_gpu()) return copy(host, from, bytes);
  downloaded_ += bytes;
  for (std::size_t at = 0; at < bytes; at += kStagingBytes) {
    const std::size_t count = std::min(kStagingBytes, bytes - at);
    copy(staging_, static_cast<const char*>(from) + at, count);
    wait();
    std::memcpy(static_cast<char*>(host) + at, staging_, count);
  }
}

void Executor::wait() {
#if DYNASCOPE_CUDA
  if (on_gpu()) check_cuda(cudaStreamSynchronize(stream_), "running kernels");
#endif
}

}  // namespace dynascope
