// A growing neural gas in an executor's memory.
#pragma once

#include <optional>

#include "kernels/core/state.h"
#include "kernels/neural_gas/learn_kernels.h"
#include "kernels/neural_gas/unit_index.h"

namespace dynascope::neural_gas {

class Gas {
 public:
  // The spare slots hold the units that are inserted in a step before others are removed.
  static constexpr double kSlotsPerUnit = 1.04;
  static constexpr double kBytesPerUnit =
      kSlotsPerUnit * (sizeof(Unit) + sizeof(Links) + sizeof(Accumulator) + sizeof(Float3) + Sorter::kBytesPerItem +
                       UnitIndex::kBytesPerUnit);

  Gas(Executor& executor, std::uint64_t seed);

  // Reserves memory for this many units.
  void reserve(int units);
  // Begins again with two units on points of the cloud, or with one if that is the target.
  void start(CloudView cloud, int target, Index step);
  // One batch, of at most `max_signals`.
  void learn(CloudView cloud, const Rules& rules, Index step, Index max_signals);
  void list_state(StateVisitor& visitor);

  // The sum of squared distances to the nearest unit, from `samples` points spread over the cloud.
  double squared_error(CloudView cloud, Index samples);
  // Valid until the network next changes.
  const Nearest& nearest();

  [[nodiscard]] NetworkArrays net() const { return {units_.data(), links_.data()}; }
  // Every unit's slot is below this.
  [[nodiscard]] int slots() const { return static_cast<int>(slots_); }
  [[nodiscard]] int alive() const { return statistics_.alive; }
  [[nodiscard]] Index signals() const { return signals_; }

 private:
  void learn_in_parallel(const Signals& signals, const Rules& rules);
  void learn_sequentially(CloudView cloud, const Rules& rules, Index step, Index count);
  void insert_and_remove(const Rules& rules, int insertions);
  void update_statistics();

  Executor& executor_;
  std::uint64_t seed_;
  Buffer<Unit> units_;
  Buffer<Links> links_;
  Buffer<Accumulator> accumulators_;  // all zero between steps
  Buffer<Float3> scratch_;
  Sorter sorter_;
  UnitIndex index_;
  std::optional<Nearest> nearest_;
  NetworkStatistics statistics_;
  Index slots_ = 0;
  Index signals_ = 0;
  double pending_insertion_ = 0;  // the fractional insertion carried to the next step
};

}  // namespace dynascope::neural_gas
