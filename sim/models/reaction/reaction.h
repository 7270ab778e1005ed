// Reaction-diffusion equations that the user types (see docs/reaction.md).
#pragma once

#include <array>

#include "sim/engine/simulation.h"

namespace dynascope::reaction {

SimulationType simulation_type();

// Of the default equations. Others declare their own.
std::shared_ptr<const Schema> schema();
std::unique_ptr<Simulation> create(Executor& executor, const Setup& setup);
const char* prevents_split(const Settings& settings);
double bytes_needed(const Settings& settings);
// Gives a scene the rule, the grid and the view of its input, if that is a Ready pattern.
void adopt_ready_pattern(Scene& scene);

// The keys of a species' faces, after its name and a dot, in the order of Layout::edges.
constexpr std::array<const char*, 6> kFaceKeys = {"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
Guide guide();

}  // namespace dynascope::reaction
