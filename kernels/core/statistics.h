// Summary numbers of an array, computed where the array lives.
#pragma once

#include <cfloat>

#include "kernels/core/vec.h"

namespace dynascope {

// An array of scalars, or of vectors with three components.
struct Samples {
  const float* values = nullptr;
  int components = 1;

  [[nodiscard]] HOST_DEVICE Float3 vector(Index i) const {
    return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
  }
  // Of a vector, its length.
  [[nodiscard]] HOST_DEVICE float scalar(Index i) const { return components == 1 ? values[i] : length(vector(i)); }
};

struct Count {
  Index value = 0;

  HOST_DEVICE void merge(const Count& other) { value += other.value; }
};

// Of numbers that are not negative.
struct Largest {
  float value = 0;

  HOST_DEVICE void merge(const Largest& other) { value = max(value, other.value); }
};

// Of the finite values only.
struct Statistics {
  double sum = 0;
  double sum_of_squares = 0;
  Index count = 0;
  float low = FLT_MAX;
  float high = -FLT_MAX;

  HOST_DEVICE void merge(const Statistics& other) {
    sum += other.sum;
    sum_of_squares += other.sum_of_squares;
    count += other.count;
    low = min(low, other.low);
    high = max(high, other.high);
  }
  HOST_DEVICE void add(float value) {
    if (fabsf(value) <= FLT_MAX) merge({value, double{value} * value, 1, value, value});
  }
  [[nodiscard]] double mean() const { return count > 0 ? sum / static_cast<double>(count) : 0; }
  [[nodiscard]] double deviation() const {
    return count > 0 ? std::sqrt(max(0.0, sum_of_squares / static_cast<double>(count) - mean() * mean())) : 0;
  }
};

struct GatherStatistics {
  using Result = Statistics;
  Samples samples;
  bool of_logarithms = false;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    result.add(of_logarithms ? log10f(samples.scalar(i)) : samples.scalar(i));
  }
};

}  // namespace dynascope
