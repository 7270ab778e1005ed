// The shapes that any object can take in place of a file.
#pragma once

#include <string>
#include <vector>

#include "sim/base/mesh.h"

namespace dynascope {

// "none" comes first.
std::vector<std::string> shape_names();

// Of a hopper or a slot. At 0 the width is a quarter of the shape's.
struct Outlet {
  double width = 0;
  double wall_angle = 0;  // from the vertical, in degrees. At 0 the sloping part is half of the height
};

// Centred on the origin, and stretched to fill `size`. Round shapes stand along z, but a screw and a trough lie along
// x, and a drum along y. A plane and a disc have no extent along z. "none" is empty. Throws InputError.
Mesh make_shape(const std::string& name, Double3 size, const Outlet& outlet = {});

}  // namespace dynascope
