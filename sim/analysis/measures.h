// A field's profile along a line, its sums over a box, and its histogram.
#pragma once

#include "kernels/analysis/histogram.h"
#include "sim/analysis/spectra.h"
#include "sim/core/ranges.h"

namespace dynascope {

// A probe's ends or corners, with what equal ones stand for.
Box reach_of(const Layer& probe, const Box& domain);

// Against the distance from its start. Places outside the field are left out.
Points profile(Executor& executor, const analysis::Scalars& scalars, const GridShape& grid, const Box& ends,
               int samples);

// The mean, the least, the greatest and the integral; all undefined if the box misses the domain.
std::vector<double> box_measures(Executor& executor, const analysis::Scalars& scalars, const GridShape& grid,
                                 const Box& corners, const Box& domain);

// The count in each bin, against its middle. With no range, it spans the finite values.
Points histogram(analysis::Histogram& counter, const analysis::Scalars& scalars, int bins,
                 std::optional<Range> range = {});

}  // namespace dynascope
