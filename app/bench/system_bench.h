// Benchmarks of the program as a whole.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope {

// Starting, and memory over a long use.
std::vector<Benchmark> system_benchmarks();
// Alone, each starts two ranks of this program and compares. On several ranks, it measures those.
std::vector<Benchmark> rank_benchmarks();

}  // namespace dynascope
