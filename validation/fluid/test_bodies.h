// Scenes of the standard bodies of aerodynamics, whose meshes are made from their published dimensions.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope::fluid {

// At 40 m/s over a fixed floor, without its stilts. The nose is at x = 0.
Scene ahmed_scene(double slant_degrees);
// In 2D at a Reynolds number of six million, with a chord of 1 m in a wind of 1 m/s.
Scene naca_scene(double angle_degrees);

}  // namespace dynascope::fluid
