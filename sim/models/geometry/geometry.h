// Exact Delaunay triangulations and convex hulls, of generated points or of a file's.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::geometry {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
Guide guide();

}  // namespace dynascope::geometry
