// Runs many cases at once, each on a thread and a stream of its own, as far as memory allows.
//
// Runs share nothing that bears on their results, so each has the bits that it has alone.
#pragma once

#include "kernels/core/batcher.h"
#include "sim/sweep/case_checkpoint.h"

namespace dynascope::sweep {

class WorkerPool {
 public:
  // All but `stops` are called on the thread that called run(). Any may be empty.
  struct Hooks {
    std::function<void(const Outcome&)> on_outcome;
    // Before that, with the state at the end.
    std::function<void(const Case&, Run&, ProbeSampler&)> on_end;
    std::function<bool()> stops;
  };

  // At most `jobs` at once or, at 0, as many as suit their size.
  explicit WorkerPool(Backend backend, int jobs = 0);

  // Cases that are under way when it stops have no outcome. Throws ResourceError if the GPU or a hook fails.
  void run(const Plan& plan, const std::vector<Case>& cases, const Hooks& hooks,
           const CheckpointPolicy& checkpoints = {});
  // How many cases the last run took at once.
  [[nodiscard]] Index workers() const { return std::ssize(executors_); }

 private:
  void create_workers(const Plan& plan, const std::vector<Case>& cases);

  Backend backend_;
  int jobs_;
  std::optional<Batcher> batcher_;
  bool shares_launches_ = false;
  int threads_each_ = 1;
  std::vector<std::unique_ptr<Executor>> executors_;
};

}  // namespace dynascope::sweep
