// Decides when a network has reached its target size and converged.
#pragma once

#include "kernels/neural_gas/gas.h"

namespace dynascope::neural_gas {

class ConvergenceMonitor {
 public:
  // It has converged when its error falls by less than this share in this many steps, and does not rise by ten times
  // that.
  static constexpr double kMinGain = 0.002;
  static constexpr Index kWindow = 10;

  // After each step.
  bool has_converged(Gas& gas, CloudView cloud, const Rules& rules);
  // Whether units are removed as fast as they are inserted, below the target.
  [[nodiscard]] bool has_stalled() const { return full_steps_ > 0 && is_short_ != 0; }
  void list_state(StateVisitor& visitor);

 private:
  Index peak_ = 0;
  Index signals_at_peak_ = 0;
  Index full_steps_ = 0;
  Index is_short_ = 0;
  double error_ = -1;
};

}  // namespace dynascope::neural_gas
