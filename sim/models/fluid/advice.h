// Warnings and advice for settings that may give an unstable or inaccurate flow.
#pragma once

#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

std::vector<std::string> flow_warnings(const Scales& scales);
std::vector<std::string> body_warnings(const Scales& scales);
// For a run that has diverged.
std::string divergence_advice(const Scales& scales);
std::vector<Derived> derived_numbers(const Scales& scales);

// For cells that are `factor` times too large.
std::string transfer_warning(const Scales& scales, double factor);
// Of those that the grid does not resolve.
std::vector<std::string> object_warnings(const Arrangement& arrangement);

}  // namespace dynascope::fluid
