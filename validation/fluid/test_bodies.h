// Scenes of the standard bodies, whose meshes are made from their dimensions.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope::fluid {

// At 40 m/s over a fixed floor, without its stilts. The nose is at x = 0.
Scene ahmed_scene(double slant_degrees);
// In 2D at a Reynolds number of six million, with a chord of 1 m in a wind of 1 m/s.
Scene naca_scene(double angle_degrees);
// A duct that makes two turns round x, and fills 5% of a box of 2 x 1 x 1 m. Its flow is laminar.
Scene helix_scene(Index resolution);

}  // namespace dynascope::fluid
