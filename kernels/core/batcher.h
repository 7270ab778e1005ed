// Lets many small runs, each on a thread of its own, share launches.
//
// A run submits one block of work, and sleeps. All blocks that are queued when a stream comes free form one launch.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "kernels/core/runtime_module.h"

namespace dynascope {

class Batcher {
 public:
  // The arguments of this many fit in a stream's staging memory.
  static constexpr int kMaxRuns = 512;

  Batcher();
  ~Batcher();
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  // The kernel takes an array of arguments, one for each block. Those with the same `kind` must be the same code, with
  // the same block. It returns once the work is done, after all that `executor` had.
  void run(Executor& executor, std::size_t kind, const GpuFunction& kernel, std::span<const std::byte> argument);

 private:
  struct Batch;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<Executor>> idle_;
  std::map<std::size_t, std::shared_ptr<Batch>> open_;
};

}  // namespace dynascope
