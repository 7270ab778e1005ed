// The probes' records as CSV files (see docs/files.md).
#pragma once

#include "sim/analysis/instruments.h"

namespace dynascope {

// probe.NAME.csv for each probe, and its spectrum, or its tracks and their events. Returns a sentence for each that
// lacks something.
std::vector<std::string> write_probe_files(const Path& folder, const Instruments& instruments);

// Takes up the samples that such files hold, to go on with them.
void read_probe_files(const Path& folder, Instruments& instruments);

}  // namespace dynascope
