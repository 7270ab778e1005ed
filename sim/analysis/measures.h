// A field's profile along a line, the part of it that a box takes, and its histogram.
#pragma once

#include "kernels/analysis/histogram.h"
#include "kernels/analysis/regions.h"
#include "sim/analysis/spectra.h"
#include "sim/scene/ranges.h"

namespace dynascope {

// A probe's place, ends or corners, where equal ones mean the whole domain, or its middle line along x.
Box reach_of(const Layer& probe, const Box& domain);

// Against the distance from its start. Places outside the field are left out.
Points profile(Executor& executor, const analysis::Scalars& scalars, const GridShape& grid, const Box& ends,
               int samples);

struct BoxInGrid {
  analysis::Region region;
  double cell_size;  // a length, an area or a volume, as the box is
};

BoxInGrid box_in_grid(const GridShape& grid, const Box& corners, const Box& domain);

// The count in each bin, against its middle. With no range, it spans the finite values.
Points histogram(analysis::Histogram& counter, const analysis::Scalars& scalars, int bins,
                 std::optional<Range> range = {});

}  // namespace dynascope
