// Tumour-induced angiogenesis after Anderson and Chaplain, in days and micrometres.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::angiogenesis {

// The model's scales.
constexpr double kTissueSize = 2000;  // µm
constexpr double kTimeUnit = 1.5;     // days

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();

}  // namespace dynascope::angiogenesis
