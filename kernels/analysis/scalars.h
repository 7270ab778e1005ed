// A scalar view of a field, with interpolation and sums over a box.
#pragma once

#include "kernels/core/launch.h"
#include "kernels/core/statistics.h"

namespace dynascope::analysis {

struct Scalars {
  static constexpr int kLength = -1;

  Samples samples;
  Int3 points;
  int component = kLength;                 // of a vector
  const std::uint8_t* excluded = nullptr;  // null, or not 0 at each point that has no value, such as one in a solid

  [[nodiscard]] HOST_DEVICE bool is_excluded(Index i) const { return excluded != nullptr && excluded[i] != 0; }
  [[nodiscard]] HOST_DEVICE float operator()(Index i) const {
    if (is_excluded(i)) return NAN;
    return samples.components == 1 || component == kLength ? samples.scalar(i) : samples.values[3 * i + component];
  }

  // Trilinear over the points that have values, and constant beyond the outermost. `place` is in grid spacings from the
  // first point.
  [[nodiscard]] HOST_DEVICE double interpolate(Double3 place) const {
    Int3 base;
    Double3 part;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = clamp<double>(place[axis], 0, points[axis] - 1);
      base[axis] = static_cast<int>(along);
      part[axis] = along - base[axis];
    }
    Double3 sum;
    double total = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 step{corner % 2, corner / 2 % 2, corner / 4};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) weight *= step[axis] == 1 ? part[axis] : 1 - part[axis];
      if (weight == 0) continue;
      const Index i = cell_index(points, base + step);
      if (is_excluded(i)) continue;
      total += weight;
      sum = sum + (samples.components == 1 ? Float3{samples.values[i]} : samples.vector(i)).as<double>() * weight;
    }
    if (excluded != nullptr) sum = sum * (1 / total);
    if (samples.components == 1) return sum.x;
    return component == kLength ? sqrt(dot(sum, sum)) : sum[component];
  }
};

struct MarkEqual {
  const float* values;
  float value;
  std::uint8_t* marks;
  HOST_DEVICE void operator()(Index i) const { marks[i] = values[i] == value ? 1 : 0; }
};

struct SampleLine {
  Scalars scalars;
  Double3 start;
  Double3 stride;
  double* out;
  HOST_DEVICE void operator()(Index i) const { out[i] = scalars.interpolate(start + stride * static_cast<double>(i)); }
};

struct BoxSums {
  double sum = 0;
  double weight = 0;
  float low = FLT_MAX;
  float high = -FLT_MAX;

  HOST_DEVICE void merge(const BoxSums& other) {
    sum += other.sum;
    weight += other.weight;
    low = min(low, other.low);
    high = max(high, other.high);
  }
};

// Each point is weighted by the part of its cell that lies in the box. Launch it on the cells that the box overlaps,
// which start at `first`.
struct SumBox {
  using Result = BoxSums;
  Scalars scalars;
  Int3 first;
  Double3 low;  // in spacings from the first point
  Double3 high;

  HOST_DEVICE void operator()(Int3 offset, Index /*i*/, Result& result) const {
    const Int3 p = first + offset;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis)
      weight *= max(min(high[axis], p[axis] + 0.5) - max(low[axis], p[axis] - 0.5), 0.0);
    const float value = scalars(cell_index(scalars.points, p));
    if (weight > 0 && fabsf(value) <= FLT_MAX) result.merge({weight * value, weight, value, value});
  }
};

// The least and the greatest finite value.
struct FindRange {
  struct Result {
    float low = FLT_MAX;
    float high = -FLT_MAX;
    HOST_DEVICE void merge(const Result& other) {
      low = min(low, other.low);
      high = max(high, other.high);
    }
  };
  Scalars scalars;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (const float value = scalars(i); fabsf(value) <= FLT_MAX) result.merge({value, value});
  }
};

}  // namespace dynascope::analysis
