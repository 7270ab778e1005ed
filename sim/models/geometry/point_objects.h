// Several files of points, breaklines and boundaries, joined into one.
#pragma once

#include "sim/engine/simulation.h"
#include "sim/formats/points/feature_reader.h"

namespace dynascope::geometry {

void add_roles(Schema& schema);

// The scene's input and then its objects, in the first one's units. `input_indices` count within each file, and with
// several the column "object" says which. Throws InputError.
PointFile read_points(Executor& executor, const Setup& setup);

}  // namespace dynascope::geometry
