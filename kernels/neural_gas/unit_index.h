// Owns and builds the search structure of Nearest.
#pragma once

#include "kernels/core/collect.h"
#include "kernels/neural_gas/nearest.h"

namespace dynascope::neural_gas {

class UnitIndex {
 public:
  static constexpr double kBytesPerUnit = sizeof(SortedUnit) + 10 + 6;

  explicit UnitIndex(Executor& executor) : executor_(executor), sorted_(executor), table_(executor), boxes_(executor) {}

  void reserve(int units);
  // `spacing` is a typical distance between neighbours. It changes only the speed.
  Nearest build(Sorter& sorter, const Unit* units, int slots, int alive, float spacing);

 private:
  Executor& executor_;
  Buffer<SortedUnit> sorted_;
  Buffer<std::uint64_t> table_;
  Buffer<Bounds> boxes_;
};

}  // namespace dynascope::neural_gas
