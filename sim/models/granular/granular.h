// Granular flow by the discrete element method, in SI units with z up.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::granular {

// The prefixes of each kind of grain's keys.
constexpr std::array<const char*, 3> kKindKeys = {"grain.", "second.", "third."};

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();

}  // namespace dynascope::granular
