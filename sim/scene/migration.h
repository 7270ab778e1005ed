// A saved scene lists every value. So a key that it lacks is newer than it is, and must take the value that gives what
// the scene gave when it was saved.
#pragma once

#include "sim/scene/simulation_type.h"

namespace dynascope {

// `listed` are the keys that a scene's file gave. Nothing changes unless it was saved before the newer ones existed.
void migrate(const SimulationType& type, const std::vector<std::string>& listed, bool has_input, Settings& settings);

// The way that it read its input then is not meant for another input.
void forget_migrated_reading(const SimulationType& type, Settings& settings);

}  // namespace dynascope
