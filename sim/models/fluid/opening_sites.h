// What a click on one of a vessel's free openings can make of it.
#pragma once

#include "sim/models/fluid/opening_places.h"

namespace dynascope::fluid {

std::vector<Site> opening_sites(const OpeningPlan& plan, const Settings& settings);

// A fan round its centre, in the scene's frame.
Mesh mesh_of(const Patch& patch);

}  // namespace dynascope::fluid
