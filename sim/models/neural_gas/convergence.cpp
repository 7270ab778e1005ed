#include "sim/models/neural_gas/convergence.h"

namespace dynascope::neural_gas {

bool ConvergenceMonitor::has_converged(Gas& gas, CloudView cloud, const Rules& rules) {
  if (gas.alive() > peak_) {
    peak_ = gas.alive();
    signals_at_peak_ = gas.signals();
  }
  const auto patience = static_cast<Index>(20 * rules.interval + 200 * rules.batch * gas.alive());
  const bool is_stuck = gas.signals() - signals_at_peak_ > patience;
  if (gas.alive() > rules.target || (peak_ < rules.target && !is_stuck)) return false;
  is_short_ = gas.alive() < rules.target ? 1 : 0;
  if (full_steps_++ % kWindow != 0) return false;
  const double before = std::exchange(
      error_, std::sqrt(gas.squared_error(cloud, std::min<Index>(cloud.count, Index{8} * gas.alive() + 4096))));
  return before >= 0 && error_ >= (1 - kMinGain) * before && error_ <= (1 + 10 * kMinGain) * before &&
         (is_short_ == 0 || is_stuck);
}

void ConvergenceMonitor::list_state(StateVisitor& visitor) {
  visitor.value("peak", peak_);
  visitor.value("signals_at_peak", signals_at_peak_);
  visitor.value("full_steps", full_steps_);
  visitor.value("is_short", is_short_);
  visitor.value("sampled_error", error_);
}

}  // namespace dynascope::neural_gas
