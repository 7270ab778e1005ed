// The folder that `dynascope run` would leave, written at once from a run that was driven in some other way.
#pragma once

#include "sim/analysis/probe_sampler.h"
#include "sim/results/run_folder.h"

namespace dynascope {

// It replaces any run's results there. Throws FolderTaken if that would touch anything else.
// It writes no checkpoint, and removes an earlier run's unless that is `kept`.
void write_present_results(const Path& folder, Run& run, ProbeSampler& sampler, const View& view, Series series,
                           const std::string& display_path, const Path& kept = {});

}  // namespace dynascope
