// The speeds of labelling and of histograms.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope {

std::vector<Benchmark> analysis_benchmarks();

}  // namespace dynascope
