// Where a run's memory lives and its kernels execute: CPU threads, or one CUDA stream of its own.
//
// Work is ordered within an executor. One thread uses it at a time, and it must outlive its buffers.
#pragma once

#include <atomic>
#include <cstddef>

#include <memory>
#include "kernels/core/backend.h"
#include "kernels/core/memory.h"

struct CUstream_st;
struct CUevent_st;

namespace dynascope {

class Batcher;
class Communicator;

class Executor {
 public:
  static constexpr std::size_t kStagingBytes = std::size_t{4} << 20U;
  static constexpr std::size_t kMinStagingBytes = std::size_t{1} << 19U;

  // `threads` = 0 takes every core. Throws ResourceError for CUDA with no usable GPU.
  explicit Executor(Backend backend, int threads = 0, Communicator* communicator = nullptr);
  // For a sweep, which has hundreds on one GPU: it pins little memory, sleeps while it waits, and allocates without
  // stopping the others.
  explicit Executor(Batcher& batcher);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  [[nodiscard]] Backend backend() const { return device_.backend; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool on_gpu() const { return backend() == Backend::Cuda; }
  [[nodiscard]] int threads() const { return threads_; }
  // Ask for it anew for each piece of work.
  [[nodiscard]] CUstream_st* stream() const {
    may_have_work_.store(true, std::memory_order_relaxed);
    return stream_;
  }

  // Each is null unless it was given.
  [[nodiscard]] Communicator* communicator() const { return communicator_; }
  [[nodiscard]] Batcher* batcher() const { return batcher_; }

  // Pinned host memory that kernels can write to. It is free for reuse after any call that waits.
  [[nodiscard]] void* staging() const { return staging_.data(); }

  void* allocate(std::size_t bytes);
  void* allocate(std::size_t bytes, std::vector<ByteRange> backed);
  void release(void* memory, std::size_t bytes) noexcept;
  void fill(void* memory, int byte, std::size_t bytes);
  void copy(void* to, const void* from, std::size_t bytes);

  // These three wait for the work before them.
  void upload(void* to, const void* host, std::size_t bytes);
  void download(void* host, const void* from, std::size_t bytes);
  void wait();

  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_; }
  [[nodiscard]] std::size_t downloaded_bytes() const { return downloaded_; }

 private:
  Executor(Backend backend, int threads, Communicator* communicator, Batcher* batcher);

  Device device_;
  int threads_;
  CUstream_st* stream_ = nullptr;
  CUevent_st* wakes_ = nullptr;
  mutable std::atomic<bool> may_have_work_ = false;
  Communicator* communicator_;
  Batcher* batcher_;
  HostMemory staging_;
  std::vector<std::unique_ptr<SparseMemory>> sparse_;
  std::atomic<std::size_t> allocated_ = 0;
  std::atomic<std::size_t> downloaded_ = 0;
};

}  // namespace dynascope
