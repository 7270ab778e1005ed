// The folder that a run's results go to. Only what its manifest lists is ever replaced or removed.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/analysis/probe_record.h"
#include "sim/engine/series.h"
#include "sim/scene/manifest.h"

namespace dynascope {

constexpr const char* kVersion = DYNASCOPE_VERSION;
constexpr const char* kCheckpointName = "checkpoint.h5";

// Whether a command may write a file of this name in its folder.
using FileNames = std::function<bool(const std::string&)>;
FileNames names_written_by(const Scene& scene, bool has_frames = false, const std::vector<std::string>& plots = {});

// The names in a folder, or in one within it, that match a regular expression.
std::vector<std::string> names_matching(const Path& folder, const char* pattern);

// Its manifest. Results that have none are known by their names.
Manifest own_files(const Path& folder, const FileNames& wanted = {});
bool holds_results(const Path& folder);
// Throws FolderTaken if a file that no run wrote would be replaced.
void refuse_users_files(const Path& folder, const FileNames& wanted);
// The same, and if it holds a sweep, whose tables would be left beside a scene that they are not of.
void refuse_folder_for_run(const Path& folder, const FileNames& wanted);
// Throws ResourceError if no such file can be written.
void check_can_write(const Path& file);

// Removes earlier results, and gives the folder to this command. `source` is the file being run, which stays.
void begin_results(const Path& folder, const FileNames& wanted, const std::string& command = "",
                   const Path& source = {});
// For a run that goes on from that step: removes the later VTK files, and the summary.
void continue_results(Manifest manifest, Index step);
// The step of the last VTK file; -1 if there is none.
Index last_step_written(const Manifest& manifest);

Index count_frames(const Path& folder);
std::string frame_name(Index number);
std::string plot_name(const std::string& plot, const std::string& format);
void remove_frames(const Path& folder, Index first);

// dynascope-out, then dynascope-out-2 and so on.
Path default_folder(int number);
// Of the first, and of the others that exist.
std::set<int> default_folder_numbers();
// Offers them to `take` until it throws no FolderTaken: first those that hold this command's own work.
int take_default_folder(const std::function<bool(const Path&)>& is_own, const std::function<void(const Path&)>& take);

struct Summary {
  std::string status;  // done, diverged, interrupted or failed
  std::string display_path;
  double seconds = 0;
  std::vector<std::string> warnings;
  ProbeRecords probes;
  std::string state_hash;
};

void write_series(const Path& folder, const SimulationType& type, const Series& series);
void write_summary(const Path& folder, Run& run, const Summary& summary);

}  // namespace dynascope
