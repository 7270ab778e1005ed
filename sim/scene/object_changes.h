// Naming, copying and renaming a scene's objects.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope {

// A name as near to `wanted` as a new object in this role may have.
std::string free_object_name(const Settings& settings, const std::string& wanted, const std::string& role);

// Those that differ from a new object's, by their keys without its name, as Edit::with takes them.
Changes values_of_object(const Settings& settings, const std::string& name);

// In a scene with no edits. What names it follows. Throws InputError.
void rename_object(Scene& scene, const std::string& from, const std::string& to);

}  // namespace dynascope
