// Turns a surface as it is drawn into what a user expects in a file.
#pragma once

#include "sim/models/geometry/point_source.h"

namespace dynascope::geometry {

// Keeps the points that the result uses, in the input's order, with their input indices and the input's columns.
Features with_input_columns(Features result, const PointSource& source);

// Joins unconnected lines at their common ends, and gives the points that they name by input index.
Features with_ends_joined(Features lines, const PointSource& source);

}  // namespace dynascope::geometry
