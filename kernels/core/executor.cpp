#include "kernels/core/executor.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

#include "kernels/core/cuda_check.h"
#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"
#include "kernels/core/shared_cores.h"

namespace dynascope {
namespace {

void* allocate_host(std::size_t bytes) {
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  // Stencils walk many distant streams at once, which small pages punish.
  if (memory != nullptr) prefer_huge_pages(memory, rounded);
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

Device usable_device(Backend backend) {
  if (backend == Backend::Cuda && !gpu_info().usable)
    throw ResourceError("the CUDA back end cannot run: " + gpu_info().why_not + ". Use --backend cpu");
  if (backend == Backend::Cpu) return {};
  use_chosen_gpu();
  return {backend, chosen_gpu()};
}

}  // namespace

Executor::Executor(Backend backend, int threads, Communicator* communicator)
    : Executor(backend, threads, communicator, nullptr) {}

Executor::Executor(Batcher& batcher) : Executor(Backend::Cuda, 1, nullptr, &batcher) {}

Executor::Executor(Backend backend, int threads, Communicator* communicator, Batcher* batcher)
    : device_(usable_device(backend)),
      threads_(threads > 0 ? threads : default_cpu_threads()),
      communicator_(communicator),
      batcher_(batcher),
      staging_(backend, !on_gpu()            ? 0
                        : batcher != nullptr ? kMinStagingBytes
                                             : kStagingBytes) {
  if (!on_gpu()) watch_for_shared_cores(threads_);
#if DYNASCOPE_CUDA
  if (on_gpu()) check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  if (batcher != nullptr)
    check_cuda(cudaEventCreateWithFlags(&wakes_, cudaEventBlockingSync | cudaEventDisableTiming), "creating an event");
#endif
}

Executor::~Executor() {
#if DYNASCOPE_CUDA
  if (!on_gpu()) return;
  use_chosen_gpu();
  cudaStreamSynchronize(stream_);
  cudaStreamDestroy(stream_);
  if (wakes_ != nullptr) cudaEventDestroy(wakes_);
#endif
}

void* Executor::allocate(std::size_t bytes, std::vector<ByteRange> backed) {
  if (bytes == 0) return nullptr;
  sparse_.push_back(std::make_unique<SparseMemory>(backend(), bytes, std::move(backed)));
  allocated_ += sparse_.back()->backed_bytes();
  return sparse_.back()->data();
}

void* Executor::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = on_gpu() ? nullptr : allocate_host(bytes);
#if DYNASCOPE_CUDA
  if (on_gpu()) {
    use_chosen_gpu();
    const cudaError_t status =
        batcher_ != nullptr ? cudaMallocAsync(&memory, bytes, stream()) : cudaMalloc(&memory, bytes);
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
  if (const auto sparse = std::ranges::find(sparse_, memory, &SparseMemory::data); sparse != sparse_.end()) {
    allocated_ -= (*sparse)->backed_bytes();
    sparse_.erase(sparse);
    return;
  }
  allocated_ -= bytes;
#if DYNASCOPE_CUDA
  if (on_gpu()) {
    use_chosen_gpu();
    batcher_ != nullptr ? cudaFreeAsync(memory, stream()) : cudaFree(memory);
    return;
  }
#endif
  std::free(memory);
}

void Executor::fill(void* memory, int byte, std::size_t bytes) {
  if (bytes == 0) return;
#if DYNASCOPE_CUDA
  if (on_gpu()) use_chosen_gpu();
  if (on_gpu()) return check_cuda(cudaMemsetAsync(memory, byte, bytes, stream()), "clearing memory");
#endif
  share_bytes(threads_, bytes,
              [=](std::size_t at, std::size_t count) { std::memset(static_cast<char*>(memory) + at, byte, count); });
}

void Executor::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
#if DYNASCOPE_CUDA
  if (on_gpu()) use_chosen_gpu();
  if (on_gpu()) return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying memory");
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
  prefer_huge_pages(host, bytes);
  if (!on_gpu()) return copy(host, from, bytes);
  downloaded_ += bytes;
  for (std::size_t at = 0; at < bytes; at += staging_.size()) {
    const std::size_t count = std::min(staging_.size(), bytes - at);
    copy(staging(), static_cast<const char*>(from) + at, count);
    wait();
    std::memcpy(static_cast<char*>(host) + at, staging(), count);
  }
}

void Executor::wait() {
#if DYNASCOPE_CUDA
  if (on_gpu()) use_chosen_gpu();
  if (wakes_ != nullptr) {
    // Hundreds of threads would queue for the driver, only to hear that nothing is running.
    if (!may_have_work_.exchange(false) || cudaStreamQuery(stream_) == cudaSuccess) return;
    check_cuda(cudaEventRecord(wakes_, stream_), "running kernels");
    return check_cuda(cudaEventSynchronize(wakes_), "running kernels");
  }
  if (on_gpu()) check_cuda(cudaStreamSynchronize(stream_), "running kernels");
#endif
}

}  // namespace dynascope
