// The probes' records as CSV files (see docs/files.md).
#pragma once

#include "sim/analysis/probe_sampler.h"

namespace dynascope {

// How many rows of each may be kept, by each of so many runs at once: as many as the host's memory allows.
std::size_t probe_rows_that_fit(const std::vector<Probe>& probes, int runs = 1);

std::vector<std::string> probe_file_names(const Probe& probe);

// probe.NAME.csv for each probe, and its spectrum, or its tracks and their events. Returns a sentence for each that
// lacks something.
std::vector<std::string> write_probe_files(const Path& folder, const ProbeSampler& sampler);

// Takes up the samples that such files hold, to go on with them.
void read_probe_files(const Path& folder, ProbeSampler& sampler);

}  // namespace dynascope
