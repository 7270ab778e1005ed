// Exact Delaunay triangulations and convex hulls, of generated points or of a file's.
#pragma once

#include "sim/core/simulation.h"

namespace dynascope::geometry {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
std::vector<Validation> validations();
std::vector<Benchmark> benchmarks();

}  // namespace dynascope::geometry
