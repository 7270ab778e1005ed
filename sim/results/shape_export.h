// Writes a run's surfaces in the format that a file's name asks for. The first goes to that file, and each other beside
// it as STEM-NAME, if the format has lines. A graph in CSV brings STEM-nodes.csv.
#pragma once

#include "sim/engine/run.h"

namespace dynascope {

constexpr const char* kUnfinished = "The run stopped before its result was finished, so this is only a part of it.";

bool has_shapes(const SimulationType& type);

// Every file that may be written. Throws InputError if there is no surface, or the format is not known.
std::vector<Path> shape_files(const SimulationType& type, const Path& path);

// Returns a sentence for each thing that the format could not hold.
std::vector<std::string> export_shapes(Run& run, const Path& path);

}  // namespace dynascope
