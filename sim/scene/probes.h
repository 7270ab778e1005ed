// The ways of measuring an output, and their settings. sim/analysis/probe_sampler.h does the measuring.
#pragma once

#include "sim/scene/layers.h"

namespace dynascope {

using Probe = Layer;

constexpr std::size_t kMaxProbes = 32;

// The kinds of probe that can measure at least one of a simulation's outputs.
std::vector<std::string> probe_types(const SimulationType& simulation);

// Throws InputError if it is a metric's, or unfit for a file.
void check_probe_name(const SimulationType& simulation, const std::string& name);

// With default settings. Throws InputError for a type that probe_types does not list, or a name unfit for a file.
Probe make_probe(const SimulationType& simulation, const std::string& name, const std::string& type);

// Whether it keeps a series over time. The others show only the present.
inline bool is_recorded(const Probe& probe) { return probe.settings.schema().has("every"); }

// Whether they differ at most in how they are shown.
bool measure_alike(const Probe& one, const Probe& other);

}  // namespace dynascope
