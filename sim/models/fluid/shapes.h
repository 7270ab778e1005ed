// The built-in bodies. Each has its nose towards -x and its top towards +z, at no particular scale.
#pragma once

#include <string>

#include "sim/base/mesh.h"

namespace dynascope::fluid {

Mesh builtin_shape(const std::string& name);

}  // namespace dynascope::fluid
