// Granular flow by the discrete element method, in SI units with z up.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::granular {

constexpr std::size_t kMaxKinds = 64;

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
Guide guide();

}  // namespace dynascope::granular
