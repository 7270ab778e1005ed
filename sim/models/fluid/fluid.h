// Incompressible flow by the lattice Boltzmann method, in SI units: past bodies, with heat, and through pores.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::fluid {

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();
// Vessels and openings bring more, for a view of the inside.
std::vector<Output> outputs(bool with_vessels = false, bool with_openings = false);

// Each kind of problem has its own metrics.
std::unique_ptr<Simulation> make_flow(Executor& executor, const Setup& setup);
std::vector<Quantity> flow_metrics(bool with_heat, bool with_openings);
double flow_bytes_needed(const Settings& settings);

void add_porous_parameters(Schema& schema);
std::unique_ptr<Simulation> make_porous(Executor& executor, const Setup& setup);
std::vector<Quantity> porous_metrics(bool has_size = true);
// For a scan of no known size.
const SimulationType& porous_type_in_voxels(const Settings& settings);
double porous_bytes_needed(const Settings& settings);
Guide guide();

}  // namespace dynascope::fluid
