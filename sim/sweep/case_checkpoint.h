// The checkpoint of a case that has no folder of its own. It lasts until the case's outcome is in a journal.
#pragma once

#include "sim/analysis/probe_sampler.h"
#include "sim/engine/checkpoint_timer.h"
#include "sim/sweep/folder.h"

namespace dynascope::sweep {

struct CheckpointPolicy {
  Path folder;  // the sweep's; empty for no checkpoints
  std::optional<double> every;
};

// A case's run and its probes, from its checkpoint if it has one. Any thread may have one of these.
class RunningCase {
 public:
  // Throws InputError if the scene is refused, and ResourceError if the checkpoint is damaged.
  RunningCase(Executor& executor, const Scene& scene, Index number, const CheckpointPolicy& policy, int runs_at_once);

  [[nodiscard]] Run& run() { return *run_; }
  [[nodiscard]] ProbeSampler& sampler() { return sampler_; }
  // Call it between batches of steps. `is_stopping` if this is the last chance.
  void checkpoint_if_due(bool is_stopping);

  // The values found so far at the times of a fit's targets, in order of time.
  std::vector<double> at_targets;

 private:
  Path folder_;
  Path name_;
  std::unique_ptr<Run> run_;
  ProbeSampler sampler_;
  std::optional<CheckpointTimer> timer_;
};

void remove_case_checkpoint(const Path& folder, Index number);
// Those that a kill cut short, of this shard's cases.
void remove_partial_checkpoints(const Path& folder, Shard shard);

}  // namespace dynascope::sweep
