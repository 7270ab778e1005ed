// Checks a network from a file, gives it inlets and outlets, and fits the tissue round it.
#pragma once

#include "sim/models/angiogenesis/initial_condition.h"

namespace dynascope::angiogenesis {

InitialCondition measured_vessels(const Input& input, const Settings& settings);

}  // namespace dynascope::angiogenesis
