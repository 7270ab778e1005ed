// Fields that a user writes into a flow.
#pragma once

#include "sim/models/fluid/fields.h"

namespace dynascope::fluid {

// The speed that the time step must allow for, before such a field goes in. It is in the executor's memory.
double speed_implied(const Lattice& lattice, const std::string& name, const float* values, const Fields::Units& units);

// The velocity, the pressure, or the species that the units are of.
void assign_field(Lattice& lattice, const std::string& name, const float* values, const Fields::Units& units);

}  // namespace dynascope::fluid
