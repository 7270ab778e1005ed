// The memory term of a fractional species: the L1 scheme's weighted sum of its earlier changes.
//
// Steps are taken in blocks. When one begins, a single pass over the past works out its share of all the block's steps
// (their "tails"), and each step then adds only the block's own. The past is either every change, or a fixed number of
// decaying modes (Jiang, Zhang, Zhang and Zhang, 2017). A new time step begins a new block.
#pragma once

#include "kernels/reaction/caputo.h"
#include "kernels/reaction/planes.h"

namespace dynascope::reaction {

enum class HistoryKind : std::uint8_t { Fast, Full };

class History {
 public:
  History(Executor& executor, const FieldGrid& grid, double order, HistoryKind kind);

  // The number of planes that it holds after this many steps.
  static double planes_needed(HistoryKind kind, double steps);

  // The sum for the next step. It stays valid until the next call.
  const void* memory_term(double step);
  void record(const void* before, const void* after);

  void ensure_capacity(Index further_steps);
  [[nodiscard]] Index steps_held() const { return std::ssize(durations_) + in_block_; }
  void list_state(StateVisitor& visitor, const std::string& prefix);

 private:
  template <class T>
  void fold_into_modes(double next_step);
  template <class T>
  void sum_whole_history(double next_step);
  void extend_modes(double step);

  Executor& executor_;
  FieldGrid grid_;
  double order_;
  HistoryKind kind_;
  double step_ = 0;  // of the present block; 0 before the first
  Index in_block_ = 0;
  Planes changes_;  // the block's or, for a full history, all
  Planes tails_;
  Planes memory_;
  Buffer<char> weights_;

  ExponentialSum sum_{0, -2};
  Planes modes_;
  std::array<double, 3> weights_are_for_{};

  std::vector<double> durations_;      // of the steps before the block, in a full history
  std::vector<double> equal_weights_;  // b_j
};

}  // namespace dynascope::reaction
