// Counts a field's values in bins of equal width.
#pragma once

#include "kernels/analysis/scalars.h"
#include "kernels/core/buffer.h"

namespace dynascope::analysis {

constexpr int kMaxBins = 1024;

// The last bin includes its upper edge.
struct Bins {
  Bins(float from, float to, int number)
      : low(from),
        high(to),
        per_unit(to > from ? static_cast<float>(min(number / (double{to} - from), 1e38)) : 0),
        count(number) {}

  // Negative for a value outside the range.
  [[nodiscard]] HOST_DEVICE int of(float value) const {
    if (!(value >= low && value <= high)) return -1;
    return static_cast<int>(fminf((value - low) * per_unit, static_cast<float>(count - 1)));
  }

  float low;
  float high;
  float per_unit;
  int count;
};

class Histogram {
 public:
  explicit Histogram(Executor& executor) : executor_(executor), counts_(executor, kMaxBins) {}

  [[nodiscard]] Executor& executor() const { return executor_; }
  std::vector<Index> count(const Scalars& scalars, const Bins& bins);

 private:
  void count_on_gpu(const Scalars& scalars, const Bins& bins);

  Executor& executor_;
  Buffer<Index> counts_;
};

}  // namespace dynascope::analysis
