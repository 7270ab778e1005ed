// A user's own curves, to show in a plot.
#pragma once

#include "sim/scene/view.h"

namespace dynascope {

constexpr std::size_t kMaxCurves = 8;
constexpr std::size_t kMaxCurvePoints = 20'000;

// A table's column "time", or else its first, is the horizontal axis. A column with the plot's name is the curve, or
// else each other column is one. Units in the header are converted to those of the simulation's time and metric.
// Throws InputError.
std::vector<Reference> read_columns(const Path& path, const std::string& plot, const SimulationType* type);
// The same, but a lone curve is named for its file.
std::vector<Reference> read_curves(const Path& path, const std::string& plot, const SimulationType* type);

// Throws InputError if that would make too many.
void add_references(PlotStyle& style, const std::vector<Reference>& curves);

}  // namespace dynascope
