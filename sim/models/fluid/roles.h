// What an object can be to a flow: a wall, which the fluid is outside, or a vessel, which it is inside.
#pragma once

#include "sim/base/settings.h"

namespace dynascope::fluid {

// The stock wall, whose file is the scene's input.
constexpr const char* kStockBody = "body";

void add_roles(Schema& schema, const Condition& flows);

bool has_own_objects(const Settings& settings);

}  // namespace dynascope::fluid
