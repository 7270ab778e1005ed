// Chooses the domain's size, faces and resolution from the objects, where the scene leaves those open.
#pragma once

#include "sim/models/fluid/opening_places.h"

namespace dynascope::fluid {

// The most cells that a chosen resolution gives.
constexpr double kMaxChosenCells = 1 << 24;
// Those of a sparse grid's whole box, which its fields fill.
constexpr double kMaxChosenSparseCells = 1 << 26;

// That gives a domain of this shape so many cells.
double resolution_with(const Domain& domain, double cells);

// Whether the scene allows a grid that stores only what lies in its vessels. Those with openings stay put.
bool may_be_sparse(const Settings& settings);

// The box round a mesh whose `pivot` has this pose, with the room that its own spin and oscillation take.
Box swept_box(const Settings& settings, const Object& object, const Mesh& mesh, const Pose& pose, Double3 pivot = {});

// The resolution from `least` to `most` whose cells fit the given sides best.
int fitting_sides(const Settings& settings, int least, int most);

// `meshes` are those of `objects`, each in its own frame. Openings may call for another resolution.
Domain domain_for(const Settings& settings, const std::vector<Object>& objects, const std::vector<Mesh>& meshes,
                  OpeningPlan openings, int resolution);

}  // namespace dynascope::fluid
