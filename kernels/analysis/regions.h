// Reads a field at several points and over several boxes, in one launch and without waiting.
#pragma once

#include "kernels/analysis/scalars.h"

namespace dynascope::analysis {

// Corners are in grid spacings from the field's first point. A point probe uses only `low`.
struct Region {
  Double3 low;
  Double3 high;
  int component = Scalars::kLength;
  bool is_box = false;

  // The grid point nearest to a corner.
  static HOST_DEVICE Int3 nearest(Double3 corner, Int3 points) {
    return lower_corner(upper_corner(corner + Double3{0.5, 0.5, 0.5}, {}), (points - Int3{1, 1, 1}).as<double>())
        .as<int>();
  }
  [[nodiscard]] HOST_DEVICE Int3 cells(Int3 points) const {
    return upper_corner(nearest(high, points) - nearest(low, points), {}) + Int3{1, 1, 1};
  }
};

// A box's rows are split into parts, each with a partial result. A point has one part, of weight 1.
class RegionReader {
 public:
  static constexpr int kMaxRegions = 32;
  static constexpr int kMaxPartsPerRegion = 1024;

  RegionReader(Samples samples, Int3 points, const std::uint8_t* excluded = nullptr)
      : samples_(samples), points_(points), excluded_(excluded) {}

  // Returns the region's number of parts.
  int add(const Region& region);
  [[nodiscard]] int parts() const { return starts_[count_]; }
  // Writes a result for each part, in the executor's memory.
  void run(Executor& executor, BoxSums* out) const;

  // One thread's share of a part: from `start` in steps of `stride`, along a row (x) and over the rows (y).
  [[nodiscard]] HOST_DEVICE BoxSums read(int part, Int3 start, Int3 stride) const {
    int index = 0;
    while (part >= starts_[index + 1]) ++index;
    const Region& region = regions_[index];
    const Scalars scalars{samples_, points_, region.component, excluded_};
    if (!region.is_box) {
      if (!(start == Int3{})) return {};
      const double value = scalars.interpolate(region.low);
      return {value, std::isnan(value) ? 0.0 : 1.0};
    }
    const Int3 cells = region.cells(points_);
    const SumBox add_cell{scalars, Region::nearest(region.low, points_), region.low, region.high};
    const int rows = ceil_div(cells.y * cells.z, starts_[index + 1] - starts_[index]);
    const int first = (part - starts_[index]) * rows;
    BoxSums sums;
    for (int row = first + start.y; row < min(first + rows, cells.y * cells.z); row += stride.y) {
      const int z = row / cells.y;
      for (int x = start.x; x < cells.x; x += stride.x) add_cell({x, row - z * cells.y, z}, 0, sums);
    }
    return sums;
  }

 private:
  void run_on_gpu(Executor& executor, BoxSums* out) const;

  Samples samples_;
  Int3 points_;
  const std::uint8_t* excluded_;
  int count_ = 0;
  int starts_[kMaxRegions + 1] = {};
  Region regions_[kMaxRegions];
};

}  // namespace dynascope::analysis
