// The shapes that any object can take in place of a file.
#pragma once

#include <string>
#include <vector>

#include "sim/base/mesh.h"

namespace dynascope {

// "none" comes first.
std::vector<std::string> shape_names();

// Centred on the origin, and stretched to fill `size`. Round shapes stand along z, but a screw and a trough lie along
// x. A plane has no extent along z. "none" is empty.
Mesh make_shape(const std::string& name, Double3 size);

}  // namespace dynascope
