// Growing neural gas on a cloud of points, or on a sequence of them.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::neural_gas {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
Guide guide();

}  // namespace dynascope::neural_gas
