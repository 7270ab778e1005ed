// Checks a network from a file, gives it inlets and outlets, and fits the tissue round it.
#pragma once

#include "sim/models/angiogenesis/first_vessels.h"

namespace dynascope::angiogenesis {

Start measured_vessels(const Input& input, const Settings& settings);

}  // namespace dynascope::angiogenesis
