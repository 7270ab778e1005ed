// Spectra of a series over time, and of a field over space.
#pragma once

#include <utility>
#include <vector>

#include "kernels/analysis/scalars.h"
#include "sim/engine/simulation.h"

namespace dynascope {

using Points = std::vector<std::pair<double, double>>;

struct SeriesSpectrum {
  Points amplitudes;              // of a sine, against its frequency
  double frequency = kUndefined;  // of the highest peak, if the series holds two periods of it
};

// Of the latter half of the series, which leaves the start's transient out. It is spread evenly over time, and has its
// mean taken off and a Hann window put on.
SeriesSpectrum series_spectrum(const Points& series);

// The variance for each unit of wavenumber, in shells 2 pi / (the longest side) wide, so that its integral is the whole
// variance. For a vector's length it is the sum over the components. Axes that are not periodic get a Hann window.
Points field_spectrum(Executor& executor, const analysis::Scalars& scalars, double spacing, Int3 periodic);

}  // namespace dynascope
