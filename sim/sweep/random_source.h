// Random numbers that are the same with any standard library.
#pragma once

#include <random>
#include <vector>

#include "kernels/core/portable.h"

namespace dynascope::sweep {

class RandomSource {
 public:
  explicit RandomSource(std::uint64_t seed) : engine_(seed) {}

  double fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  Index below(Index count) { return static_cast<Index>(engine_() % count); }
  // One in each of `count` equal parts of 0 to 1, in any order: a column of a Latin hypercube.
  std::vector<double> stratified(Index count) {
    std::vector<double> fractions(count);
    for (Index i = 0; i < count; ++i) {
      fractions[i] = (static_cast<double>(i) + fraction()) / static_cast<double>(count);
      std::swap(fractions[i], fractions[below(i + 1)]);
    }
    return fractions;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace dynascope::sweep
