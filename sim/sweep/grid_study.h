// The sweep that estimates a scene's error from its grid.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope::sweep {

// "resolution=A,B,C": the scene's own, and two that are each coarser by the square root of two. Keys that must keep the
// values that were chosen for them follow. Throws InputError if
// the scene has no grid, or no end that is the same on each.
std::vector<std::string> grid_study(const Scene& scene);

}  // namespace dynascope::sweep
