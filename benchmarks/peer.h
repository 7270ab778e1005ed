// Other people's solvers, which benchmarks run beside ours. They are programs in tests/peers, and are never installed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/files.h"

namespace dynascope {

// What any program prints. Empty if it fails.
std::string output_of(std::vector<std::string> words);

Path find_peer(const std::string& name);
bool has_peer(const std::string& name);

// The number that a peer prints last. Empty, with a note on stderr, if it is not there or cannot run. Peers are looked
// for beside this program, and in $DYNASCOPE_PEERS or else the source tree that holds its build folder.
std::optional<double> run_peer(const std::string& name, std::vector<std::string> arguments);

}  // namespace dynascope
