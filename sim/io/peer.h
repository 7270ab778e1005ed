// Other people's solvers, which benchmarks run beside ours. They are programs in tests/peers, and are never installed.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace dynascope {

// The number that a peer prints last. Empty, with a note on stderr, if it is not there or cannot run. Peers are looked
// for in $DYNASCOPE_PEERS, or else in the source tree that holds this program's build folder.
std::optional<double> run_peer(const std::string& name, std::vector<std::string> arguments);

}  // namespace dynascope
