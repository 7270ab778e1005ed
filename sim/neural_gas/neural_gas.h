// Growing neural gas on a cloud of points, or on a sequence of them.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope::neural_gas {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
std::vector<Validation> validations();
std::vector<Benchmark> benchmarks();

}  // namespace dynascope::neural_gas
