// The wind tunnel: incompressible flow by the lattice Boltzmann method, in SI units.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope::fluid {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
std::vector<Validation> validations();
std::vector<Benchmark> benchmarks();

}  // namespace dynascope::fluid
