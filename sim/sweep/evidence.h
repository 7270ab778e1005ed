// The validation of fits, and the speeds of sweeps.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope::sweep {

std::vector<Validation> validations();
std::vector<Benchmark> benchmarks();

}  // namespace dynascope::sweep
