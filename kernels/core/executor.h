// Where a run's memory lives and its kernels execute: CPU threads, or one CUDA stream of its own.
//
// Work is ordered within an executor. One thread uses it at a time, and it must outlive its buffers.
#pragma once

#include <atomic>
#include <cstddef>

#include "kernels/core/backend.h"

struct CUstream_st;

namespace dynascope {

class Executor {
 public:
  static constexpr std::size_t kStagingBytes = std::size_t{4} << 20U;

  // `threads` = 0 takes every core. Throws ResourceError for CUDA with no usable GPU.
  explicit Executor(Backend backend, int threads = 0);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] bool on_gpu() const { return backend_ == Backend::Cuda; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  // Pinned host memory that kernels can write to. It is free for reuse after any call that waits.
  [[nodiscard]] void* staging() const { return staging_; }

  void* allocate(std::size_t bytes);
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
  Backend backend_;
  int threads_;
  CUstream_st* stream_ = nullptr;
  void* staging_ = nullptr;
  std::atomic<std::size_t> allocated_ = 0;
  std::atomic<std::size_t> downloaded_ = 0;
};

}  // namespace dynascope
