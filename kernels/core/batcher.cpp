#include "kernels/core/batcher.h"

#include <cstring>

#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"

#if DYNASCOPE_CUDA
#include "kernels/core/cuda_check.h"
#endif

namespace dynascope {
namespace {

// Few enough that launches are full, and enough that the GPU has the next while one is being answered. Each
// keeps a core busy with waiting.
constexpr int kStreams = 3;

// Freed memory is otherwise given back at every wait.
void keep_in_pool([[maybe_unused]] std::uint64_t bytes) {
#if DYNASCOPE_CUDA
  cudaMemPool_t pool = nullptr;
  if (cudaDeviceGetDefaultMemPool(&pool, chosen_gpu()) != cudaSuccess) return;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes);
  cudaMemPoolTrimTo(pool, bytes);
#endif
}

}  // namespace

struct Batcher::Batch {
  std::vector<std::byte> arguments;
  std::exception_ptr failure;
  // An int is waited for at its own address. Other types share a few, and would wake the runs of other batches too.
  std::atomic<int> is_done = 0;
};

Batcher::Batcher() {
  idle_.reserve(kStreams);
  for (int i = 0; i < kStreams; ++i) idle_.push_back(std::make_unique<Executor>(Backend::Cuda, 1));
  keep_in_pool(gpu_info().memory / 32);
}

Batcher::~Batcher() { keep_in_pool(0); }

void Batcher::run([[maybe_unused]] Executor& executor, [[maybe_unused]] std::size_t kind,
                  [[maybe_unused]] const GpuFunction& kernel, [[maybe_unused]] std::span<const std::byte> argument) {
#if DYNASCOPE_CUDA
  executor.wait();
  std::unique_lock lock(mutex_);
  std::shared_ptr<Batch>& gathering = open_[kind];
  const bool is_first = gathering == nullptr;
  if (is_first) gathering = std::make_shared<Batch>();
  const std::shared_ptr<Batch> batch = gathering;
  batch->arguments.insert(batch->arguments.end(), argument.begin(), argument.end());
  if (!is_first) {
    lock.unlock();
    batch->is_done.wait(0);
  } else {
    freed_.wait(lock, [&] { return !idle_.empty(); });
    open_.erase(kind);
    std::unique_ptr<Executor> stream = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    try {
      const void* all = std::memcpy(stream->staging(), batch->arguments.data(), batch->arguments.size());
      kernel.launch(*stream, {static_cast<int>(batch->arguments.size() / argument.size()), 1, 1},
                    static_cast<const void*>(&all));
      stream->wait();
    } catch (const ResourceError&) {
      batch->failure = std::current_exception();
    }
    lock.lock();
    idle_.push_back(std::move(stream));
    lock.unlock();
    freed_.notify_one();
    batch->is_done = 1;
    batch->is_done.notify_all();
  }
  if (batch->failure) std::rethrow_exception(batch->failure);
#endif
}

}  // namespace dynascope
