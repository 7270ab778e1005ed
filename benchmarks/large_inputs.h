// Inputs of the sizes that scanners and CAD programs give.
#pragma once

#include <string>

#include "sim/base/mesh.h"

namespace dynascope {

// Of radius 1, with about this many triangles. It is closed.
Mesh rippled_ball(Index triangles);
// A corrugated bend, 20 across and with open ends.
Mesh corrugated_bend(Index triangles);

std::string as_binary_stl(const Mesh& mesh);
// Hills at UTM offsets, in LAS 1.2 with times and colours. One point in a thousand is noise.
std::string survey_as_las(int points);

}  // namespace dynascope
