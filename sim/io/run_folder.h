// The folder that a run's results go to.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/probe_record.h"
#include "sim/core/series.h"

namespace dynascope {

constexpr const char* kVersion = DYNASCOPE_VERSION;

// Whether it holds any file that a run would write.
bool holds_results(const Path& folder);
// Throws InputError if it is a file, or holds a scene.toml that neither a run nor a sweep has written.
void refuse_users_files(const Path& folder);
// The same, and if it holds a sweep, whose tables would be left beside a scene that they are not of.
void refuse_folder_for_run(const Path& folder);
// These remove such files, and no others. `source` is the file being run, which stays.
void remove_results(const Path& folder, const Path& source = {});
void remove_frames(const Path& folder);
// For a run that goes on from that step: the later VTK files, and the summary.
void remove_results_after(const Path& folder, Index step);
bool holds_results_after(const Path& folder, Index step);

Index count_frames(const Path& folder);
Path frame_path(const Path& folder, Index number);

struct Summary {
  std::string status;  // done, diverged, interrupted or failed
  std::string display_path;
  double seconds = 0;
  std::vector<std::string> warnings;
  ProbeRecords probes;
};

void write_summary(const Path& folder, Run& run, const Summary& summary);

}  // namespace dynascope
