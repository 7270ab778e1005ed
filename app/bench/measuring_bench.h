// What probes and exports cost a solver, and how soon a window answers.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope {

std::vector<Benchmark> measuring_benchmarks();

}  // namespace dynascope
