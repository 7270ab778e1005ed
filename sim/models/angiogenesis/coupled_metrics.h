// The numbers that the coupled form reports.
#pragma once

#include "sim/models/angiogenesis/coupled_solver.h"
#include "sim/models/angiogenesis/vessel_graph.h"

namespace dynascope::angiogenesis {

std::vector<Quantity> coupled_metrics();
// In that order. With no graph, its measures are undefined.
std::vector<double> measure(CoupledSolver& living, const VesselGraph* graph, double lacunarity_box);

}  // namespace dynascope::angiogenesis
