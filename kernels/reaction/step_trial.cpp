#include "kernels/reaction/step_trial.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/core/launch.h"

namespace dynascope::reaction {
namespace {

constexpr TrialErrors kBlownUp{.duration = 1, .error = std::numeric_limits<double>::infinity()};

}  // namespace

TrialErrors StepTrial::run(Stepper& stepper, Scheme scheme, const Stiffness& stiffness, const Clock& clock, int steps,
                           double step) {
  const auto advance = [&](int parts) {
    Clock tried = clock;
    tried.set_time_step(step / parts);
    stepper.advance(scheme, tried, Index{steps} * parts, stiffness);
  };
  fields_.copy_state_to(start_);
  advance(1);
  fields_.copy_state_to(coarse_);
  fields_.copy_state_from(start_);
  advance(2);
  const TrialErrors errors = compare(scheme, stiffness, steps, step);
  fields_.copy_state_from(start_);
  return errors;
}

TrialErrors StepTrial::compare(Scheme scheme, const Stiffness& stiffness, int steps, double step) const {
  const FieldGrid& grid = fields_.grid();
  Executor& executor = fields_.executor();
  const Slab own = grid.own(executor);
  const auto cells = static_cast<double>(grid.count());
  TrialErrors all{steps * step};
  std::vector<TrialSums> sums;
  for (int s = 0; s < fields_.species(); ++s) {
    const Extremes<double> found = fields_.extremes(fields_.plane(s));
    const Extremes<double> first = fields_.extremes(start_[s]);
    const double peak = std::max({-found.low, found.high, -first.low, first.high});
    if (found.first_diverged != kNoCell) return kBlownUp;
    if (peak < min_significant_size(grid.precision)) {
      sums.emplace_back();
      continue;
    }
    // No sum can overflow, since no term passes TrialSums::kLargestTerm peaks.
    const int bits = 62 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(grid.count()) * 16));
    const double unit = std::ldexp(peak, -std::min(bits, 52));
    sums.push_back(merged(executor, with_precision(grid.precision, [&]<class T>(T) {
                            const auto part = [&](const void* plane) {
                              return plane == nullptr ? nullptr : static_cast<const T*>(plane) + own.first_cell();
                            };
                            return reduce(executor, own.count(),
                                          SumTrial<T>{part(start_[s]), part(coarse_[s]), part(fields_.plane(s)),
                                                      part(fields_.mask()), grid.layout.cells.x, peak, 1 / unit});
                          })));
    if (sums.back().diverged > 0) return kBlownUp;
  }
  // Halving the step leaves half of a first-order error, and a sixteenth of a fourth-order one.
  const double richardson = 1 / (1 - std::ldexp(1.0, -order_of(scheme)));
  const double epsilon = grid.precision == Precision::Single ? FLT_EPSILON : DBL_EPSILON;
  for (int s = 0; s < fields_.species(); ++s) {
    const TrialSums& sum = sums[s];
    if (sum.size == 0) continue;
    const auto size = static_cast<double>(sum.size);
    const auto raise = [&](double& largest, double total) { largest = std::max(largest, total / size); };
    raise(all.change, static_cast<double>(sum.change));
    raise(all.error, richardson * static_cast<double>(sum.error));
    raise(all.error_of_mean, richardson * std::abs(static_cast<double>(sum.signed_error)));
    raise(all.grid_error, all.duration * stiffness.diffusion[s] * static_cast<double>(sum.roughness) / 12);
    raise(all.rounding, 3 * steps * epsilon * static_cast<double>(sum.size) + cells);
  }
  return all;
}

}  // namespace dynascope::reaction
