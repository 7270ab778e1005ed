#include "sim/analysis/measures.h"

#include "kernels/analysis/histogram.h"
#include "sim/analysis/picking.h"

namespace dynascope {

Box reach_of(const Layer& probe, const Box& domain) {
  if (probe.type == "point") return {probe.settings.vector("at"), probe.settings.vector("at")};
  const Box given{probe.settings.vector("from"), probe.settings.vector("to")};
  if (given.low != given.high) return given;
  const Double3 middle = domain.centre();
  return probe.type == "box" ? domain : Box{{domain.low.x, middle.y, middle.z}, {domain.high.x, middle.y, middle.z}};
}

Points profile(Executor& executor, const analysis::Scalars& scalars, const GridShape& grid, const Box& ends,
               int samples) {
  const Double3 stride = ends.size() * (1.0 / (samples - 1));
  const Buffer<double> values(executor, samples);
  for_each(executor, samples,
           analysis::SampleLine{scalars, grid.place_of(ends.low), stride * (1 / grid.spacing), values.data()});
  const std::vector<double> found = values.to_host();
  Points points;
  for (int i = 0; i < samples; ++i) {
    if (covers(grid, ends.low + stride * i) && std::isfinite(found[i]))
      points.emplace_back(i * length(stride), found[i]);
  }
  return points;
}

BoxInGrid box_in_grid(const GridShape& grid, const Box& corners, const Box& domain) {
  Double3 low = grid.place_of(upper_corner(lower_corner(corners.low, corners.high), domain.low));
  Double3 high = grid.place_of(lower_corner(upper_corner(corners.low, corners.high), domain.high));
  int dimensions = grid.dimensions();
  for (int axis = 0; axis < 3; ++axis) {
    const double last = grid.points[axis] - 1;
    if (last == 0) {
      low[axis] = -0.5, high[axis] = 0.5;
    } else if (low[axis] == high[axis]) {
      // A box with no depth is a section, between the two nearest layers of points.
      low[axis] = std::clamp(low[axis], 0.0, last) - 0.5, high[axis] = low[axis] + 1;
      --dimensions;
    }
  }
  return {{.low = low, .high = high, .is_box = true}, std::pow(grid.spacing, dimensions)};
}

Points histogram(analysis::Histogram& counter, const analysis::Scalars& scalars, int bins, std::optional<Range> range) {
  if (!range) {
    const auto found = reduce(counter.executor(), cell_count(scalars.points), analysis::FindRange{scalars});
    const float margin = found.low == found.high ? std::max(0.5F, std::abs(found.low) / 2) : 0;
    range = {found.low - margin, found.high + margin};
  }
  if (!(range->high > range->low)) return {};
  const std::vector<Index> counts = counter.count(scalars, {range->low, range->high, bins});
  Points points;
  for (int i = 0; i < bins; ++i)
    points.emplace_back(std::lerp(double{range->low}, double{range->high}, (i + 0.5) / bins), counts[i]);
  return points;
}

}  // namespace dynascope
