// Which folder a run writes to, and whether it goes on from what is there. It holds the folder's lock.
#pragma once

#include "app/cli/run_setup.h"
#include "kernels/comm/communicator.h"
#include "sim/base/folder_lock.h"
#include "sim/results/run_folder.h"

namespace dynascope {

// A default folder's checkpoint goes on in that folder. In its own folder, a checkpoint goes on as the unfinished run
// there was asked to, wherever the options say nothing else.
RunOptions with_unfinished_request(RunOptions options);

// The folder that the options name or else a default one: one that `is_own`, or the first that `take` does not refuse.
// Rank 0 alone calls these, and the others wait for its choice.
Path choose_folder(const RunOptions& options, Communicator* communicator,
                   const std::function<bool(const Path&)>& is_own, const std::function<void(const Path&)>& take);

class OutputFolder {
 public:
  // Throws InputError if the run would replace what it must not, and ResourceError if it could not write its files.
  // Nothing is written yet. With several ranks, rank 0 decides.
  OutputFolder(const RunOptions& options, const RunSetup& setup, Communicator* communicator);

  [[nodiscard]] const Path& folder() const { return folder_; }
  // Whether the folder's results up to its checkpoint are this run's past.
  [[nodiscard]] bool continues() const { return start_ != Start::Afresh; }
  // Whether that is because the same command was given before, and did not end.
  [[nodiscard]] bool repeats() const { return start_ == Start::SameCommand; }

  // These are for rank 0. The first removes what the run replaces, so call it once nothing can refuse the run.
  void begin(Index step) const;
  void claim_exports() const;

 private:
  enum class Start : std::uint8_t { Afresh, SameCommand, OwnCheckpoint };

  void take(const Path& folder);
  [[nodiscard]] bool has_source(const Path& folder) const;
  [[nodiscard]] bool is_unfinished_here(const Manifest& manifest) const;
  void refuse_to_lose_later_results(const Manifest& manifest) const;
  void check_exports() const;

  const RunOptions& options_;
  const RunSetup& setup_;
  FileNames names_;
  std::string command_;  // as the manifest has it
  Path folder_;
  Start start_ = Start::Afresh;
  std::optional<FolderLock> lock_;
};

}  // namespace dynascope
