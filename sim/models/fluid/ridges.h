// Finds the edges at which a turbulent boundary layer may or may not leave a wall, such as the top of a car's rear
// window. Which it does is decided within the layer, and changes the drag by a third.
#pragma once

#include "sim/base/mesh.h"

namespace dynascope::fluid {

// Where the surface turns away from the wind by 20 to 60 degrees. Under that the flow stays, and over it any grid lets
// it go. Each box holds a run of such edges that is at least `min_span` long across the wind, and the surface for
// `reach` behind them. The longest run is first. `mesh` is welded, and `wind` a unit vector.
std::vector<Box> ridges(const Mesh& mesh, Double3 wind, double min_span, double reach);

}  // namespace dynascope::fluid
