// What to tell a user whose settings may not give a stable or a trustworthy flow.
#pragma once

#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

std::vector<std::string> flow_warnings(const Scales& scales);
std::vector<std::string> body_warnings(const Scales& scales, bool is_from_file);
// For a run that has diverged.
std::string cure(const Scales& scales);
std::vector<Derived> derived_numbers(const Scales& scales, bool is_from_file);

}  // namespace dynascope::fluid
