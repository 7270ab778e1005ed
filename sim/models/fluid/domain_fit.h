// Chooses the domain's size, faces and resolution from the objects, where the scene leaves those open.
#pragma once

#include "sim/models/fluid/opening_places.h"

namespace dynascope::fluid {

// The most cells that a chosen resolution gives.
constexpr double kMaxChosenCells = 1 << 24;

// `meshes` are those of `objects`, each in its own frame.
Domain domain_for(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                  OpeningPlan openings);

}  // namespace dynascope::fluid
