// A run's scene, input and state in one HDF5 file (see docs/files.md).
#pragma once

#include <map>
#include <memory>

#include "sim/engine/run.h"

namespace dynascope {

// By its signature or its extension.
bool is_checkpoint(const Path& path);

// What its writer needs, beside the solver's state, to go on as if it had never stopped.
using CheckpointRecords = std::map<std::string, std::vector<double>>;

// `scene` is the run's own, perhaps with another view or end.
void write_checkpoint(Run& run, const Scene& scene, const Path& path, const CheckpointRecords& records = {});

// These throw InputError if the file is damaged.
Scene read_checkpoint_scene(const Path& path);
Index read_checkpoint_step(const Path& path);
CheckpointRecords read_checkpoint_records(const Path& path);
std::unique_ptr<Run> resume(Executor& executor, const Path& path);

}  // namespace dynascope
