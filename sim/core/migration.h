// A saved scene lists every value. So a key that it lacks is newer than it is, and must take the value that gives what
// the scene gave when it was saved.
#pragma once

#include "sim/core/parameter.h"

namespace dynascope {

// Those values, for the keys whose defaults read an input in another way.
Changes values_before_their_keys(std::string_view simulation);

}  // namespace dynascope
