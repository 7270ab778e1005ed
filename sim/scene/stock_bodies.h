// Shapes with proportions of their own. Each has its nose towards -x and its top towards +z, at no particular scale.
#pragma once

#include <string>

#include "sim/base/mesh.h"

namespace dynascope {

// Empty for a shape that has none.
Mesh stock_body(const std::string& name);

// The box that stands for a shape's mesh. A propeller's is centred on its shaft, so that it turns true.
Box stock_bounds(const std::string& name, const Mesh& mesh);

}  // namespace dynascope
