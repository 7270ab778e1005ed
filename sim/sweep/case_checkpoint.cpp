#include "sim/sweep/case_checkpoint.h"

#include <mutex>

#include "kernels/core/error.h"
#include "sim/analysis/saved_probes.h"
#include "sim/results/probe_files.h"
#include "sim/results/run_folder.h"

namespace dynascope::sweep {
namespace {

// Hundreds of cases may be under way, and most end long before this.
constexpr double kMinSeconds = 60;

// HDF5 is safe on several threads only if it was built to be.
std::mutex hdf5_mutex;

Path checkpoint_of(const Path& folder, Index number) { return case_folder(folder, number) += ".h5"; }

}  // namespace

RunningCase::RunningCase(Executor& executor, const Scene& scene, Index number, const CheckpointPolicy& policy,
                         int runs_at_once)
    : folder_(policy.folder),
      name_(checkpoint_of({}, number)),
      sampler_(executor, probe_rows_that_fit(scene.view.probes, runs_at_once)) {
  std::optional<CheckpointRecords> records;
  if (std::error_code absent; !folder_.empty() && std::filesystem::exists(folder_ / name_, absent)) {
    try {
      const std::lock_guard lock(hdf5_mutex);
      run_ = resume(executor, folder_ / name_);
      records = read_checkpoint_records(folder_ / name_);
    } catch (const TooLargeError&) {
      throw;
    } catch (const InputError&) {
      throw ResourceError((folder_ / name_).string() + " is damaged. Delete it, and that case starts again");
    }
  } else {
    run_ = std::make_unique<Run>(executor, scene);
  }
  run_->end_at(scene.end);
  sampler_.set(*run_, scene.view.probes);
  if (!folder_.empty()) timer_.emplace(policy.every, run_->state_bytes() * runs_at_once, kMinSeconds);
  if (!records) return;
  restore_samples(sampler_, *records);
  restore_tracks(*run_, sampler_, *records);
  at_targets = (*records)["at_targets"];
}

void RunningCase::checkpoint_if_due(bool is_stopping) {
  if (!timer_) return;
  const double start = timer_->now();
  if (!(timer_->is_due(start) || (is_stopping && start > kMinSeconds / 10)) || run_->simulation().fault()) return;
  CheckpointRecords records = {{"at_targets", at_targets}};
  save_samples(sampler_, records);
  save_tracks(run_->executor(), sampler_, records);
  try {
    const std::lock_guard lock(hdf5_mutex);
    write_checkpoint(*run_, run_->scene(), claim_file(folder_, name_), records);
  } catch (const ResourceError&) {
    // With no room for it the case goes on. A failed GPU shows again here.
    run_->executor().wait();
  }
  timer_->note(start, timer_->now());
}

void remove_case_checkpoint(const Path& folder, Index number) {
  std::error_code absent;
  std::filesystem::remove(checkpoint_of(folder, number), absent);
}

void remove_partial_checkpoints(const Path& folder, Shard shard) {
  std::error_code absent;
  for (const std::string& name : names_matching(folder, R"(cases/\.partial-\d+-\d{6}\.h5)")) {
    if (std::stoll(name.substr(name.rfind('-') + 1)) % shard.count == shard.index)
      std::filesystem::remove(folder / name, absent);
  }
}

}  // namespace dynascope::sweep
