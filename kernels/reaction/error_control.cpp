#include "kernels/reaction/error_control.h"

#include <algorithm>
#include <limits>

namespace dynascope::reaction {
namespace {

constexpr Index kShortestGap = 8;
constexpr Index kCheckInterval = 200;
constexpr double kUnlimited = std::numeric_limits<double>::max();
// The grid adds no error to a conserved mean, so that is held to this many tolerances.
constexpr double kMeanTolerances = 10;
// An implicit step costs about as much as this many of Euler's, at the length where it is first worth taking.
constexpr double kImplicitCost = 400;

// Until a run has done this much work, every Runge-Kutta step is covered by a trial, so that no event is missed.
constexpr Index kTryEveryStepUpdates = 50'000'000;
constexpr Index kTryEveryStepSteps = 10'000;
// In FP32, rounding loses 0.6% of a change that is this fraction of the value.
constexpr double kMinChange = 1e-5;

Index next_multiple(Index step, Index of) { return (step + of - 1) / of * of; }

double excess(double error, double allowed) { return error == 0 ? 0 : error / allowed; }

}  // namespace

void ErrorControl::begin(const Target& target, const Clock& clock) {
  target_ = target;
  gap_ = 0;
  select_scheme(target.scheme.value_or(Scheme::RungeKutta));
  try_every_step_until_ = clock.step + std::min(kTryEveryStepUpdates / fields_.grid().count(), kTryEveryStepSteps);
  accurate_step_ = kUnlimited;
  next_trial_ = clock.step;
}

void ErrorControl::select_scheme(Scheme scheme) {
  const bool goes_on = scheme == this->scheme() && gap_ > 0;
  scheme_ = static_cast<Index>(scheme);
  if (!is_compensated() || goes_on) return;
  residues_.grow_to(fields_.species());
  for (int s = 0; s < fields_.species(); ++s)
    fields_.executor().fill(residues_.own_bytes(s).data(), 0, residues_.own_bytes(s).size());
}

void ErrorControl::schedule_early_trial(const Clock& clock) {
  gap_ = std::min(gap_, kShortestGap / 2);
  next_trial_ = std::min(next_trial_, next_multiple(clock.step, kShortestGap));
}

// Runge-Kutta's steps are long, and a plot or a fit joins them by straight lines, which must stay within 1%.
StepRule ErrorControl::rule_for(Scheme scheme) const {
  const double own = scheme == Scheme::Euler ? 0.5 : 0.25;
  return {scheme, target_.accuracy > 0 ? target_.accuracy : own, target_.longest, target_.is_forced};
}

double ErrorControl::limit_of(Scheme scheme, const Context& context) const {
  return step_limits(context.stiffness, fields_, rule_for(scheme)).chosen;
}

// Every step is tried only when steps are long: there is no diffusion, or no time scale has appeared yet.
bool ErrorControl::tries_every_step(Scheme scheme, const Context& context) const {
  if (scheme != Scheme::RungeKutta || context.clock.step >= try_every_step_until_) return false;
  return context.is_uniform || std::ranges::max(context.stiffness.diffusion) == 0 ||
         limit_of(scheme, context) == target_.longest;
}

ErrorControl::Fit ErrorControl::fit(const Context& context, Scheme scheme, double step, double least,
                                    bool compares_with_grid_error) {
  const double limit = limit_of(scheme, context);
  // Euler's scheme takes these in one pass.
  const Index steps = scheme == Scheme::Euler || tries_every_step(scheme, context) ? kShortestGap : 2;
  // A tenth of the error costs Runge-Kutta's scheme under twice the steps.
  const double tolerance = target_.tolerance / (order_of(scheme) == 4 ? 10 : 1);
  for (step = std::clamp(step, least, std::max(least, limit));;) {
    const TrialErrors found =
        trial_.run(context.stepper, scheme, context.stiffness, context.clock, static_cast<int>(steps), step);
    // In FP64, a state that has all but settled would otherwise be followed closely for ever.
    const double negligible = std::max(found.rounding, target_.tolerance * target_.tolerance / 10);
    const double own = tolerance * found.change + negligible;
    const bool has_moved = found.change > negligible;
    const bool has_rates = std::isfinite(context.slowest_change);
    const bool is_at_rest = !has_moved && !has_rates;
    // Steps back and forth across a discontinuity can cancel, at both step sizes.
    const bool is_stuck =
        target_.has_jumps && !has_moved && has_rates && context.slowest_change * found.duration > 1e-3;
    // With no pattern, a small error may only mean that nothing has happened yet.
    if (compares_with_grid_error && !is_at_rest && found.grid_error <= tolerance * found.change) return {};
    const double over =
        is_stuck ? HUGE_VAL
                 : std::max(excess(found.error, found.grid_error + (compares_with_grid_error && !is_at_rest ? 0 : own)),
                            excess(found.error_of_mean, kMeanTolerances * tolerance * found.change + negligible));
    // Roots, unlike powers, are rounded alike everywhere.
    const double factor = 0.9 / (order_of(scheme) == 4 ? std::sqrt(std::sqrt(over)) : over);
    const double change_rate = found.change / found.duration;
    if (over <= 1) {
      const double longer = factor < 1.25 ? step : round_step(step * std::min(factor, 2.0));
      return {scheme, longer >= limit ? kUnlimited : longer, change_rate, true, found.grid_error > own || is_at_rest};
    }
    const double shorter = round_step(step * std::clamp(factor, 0.05, 0.8));
    if (shorter < least) return {scheme, least, change_rate, false};
    step = shorter;
  }
}

ErrorControl::Fit ErrorControl::fit_fallback(const Context& context, Scheme scheme) {
  const double least = round_step(limit_of(scheme, context) * (target_.has_jumps ? 1e-2 : 1e-5));
  return fit(context, scheme, scheme == this->scheme() ? accurate_step_ : kUnlimited, least);
}

// Hysteresis: the current scheme is kept down to a shorter step than is needed to select it.
ErrorControl::Fit ErrorControl::fit_euler(const Context& context) {
  const StepLimits limits = step_limits(context.stiffness, fields_, rule_for(Scheme::Euler));
  const bool is_in_use = scheme() == Scheme::Euler;
  // The number of Euler steps that cost about as much as Runge-Kutta takes over the same time.
  const double shortening = (context.stepper.fuses_euler() ? 12 : 4) * (is_in_use ? 1.5 : 1);
  const bool rounds_change_away =
      fields_.grid().precision == Precision::Single && context.slowest_change * limits.chosen < kMinChange;
  if (target_.is_forced || rounds_change_away) return {};
  // Where diffusion limits the step far below the reactions' time scale, the error cannot grow unnoticed between two
  // trials.
  StepRule slow = rule_for(Scheme::Euler);
  slow.accuracy = std::min(slow.accuracy, 2 * target_.tolerance);
  const bool is_diffusion_limited =
      limits.chosen > 0.7 * limits.stable && step_limits(context.stiffness, fields_, slow).chosen == limits.chosen;
  return fit(context, Scheme::Euler, is_in_use ? accurate_step_ : kUnlimited, limits.chosen / shortening,
             !is_diffusion_limited);
}

ErrorControl::Fit ErrorControl::choose(const Context& context) {
  if (context.stiffness.undamped_frequency > 0) return fit_fallback(context, Scheme::RungeKutta);
  const double worth_solving = kImplicitCost * limit_of(Scheme::Euler, context);
  if (scheme() == Scheme::Implicit && limit_of(Scheme::Implicit, context) >= worth_solving / 2) {
    if (const Fit kept = fit(context, Scheme::Implicit, accurate_step_, worth_solving / 2); kept.passes) return kept;
  }

  Fit found = fit_euler(context);
  if (!found.passes) found = fit_fallback(context, Scheme::RungeKutta);

  if (scheme() != Scheme::Implicit && limit_of(Scheme::Implicit, context) >= worth_solving &&
      found.change_rate * worth_solving <= 2 * target_.tolerance) {
    if (const Fit solved = fit(context, Scheme::Implicit, 0, round_step(worth_solving)); solved.passes) return solved;
  }
  return found;
}

void ErrorControl::run_trials(const Context& context) {
  const Fit found = target_.scheme ? fit_fallback(context, *target_.scheme) : choose(context);
  const double limit = limit_of(found.scheme, context);
  const double ratio = std::min(found.step, limit) / std::min(accurate_step_, limit);
  // Trials are expensive compared with Euler steps.
  const Index longest_gap =
      found.scheme == Scheme::Euler && found.is_persistent && !target_.is_forced ? 32 * kCheckInterval : kCheckInterval;
  const bool is_unsettled = found.scheme != scheme() || ratio < 0.5 || tries_every_step(found.scheme, context);
  select_scheme(found.scheme);
  if (is_unsettled) {
    gap_ = kShortestGap;
  } else {
    gap_ = std::clamp(ratio > 1.5 ? gap_ : 2 * gap_, kShortestGap, longest_gap);
  }
  accurate_step_ = found.step;
  next_trial_ = next_multiple(context.clock.step + gap_, gap_ < kCheckInterval ? kShortestGap : kCheckInterval);
}

void ErrorControl::list_state(StateVisitor& visitor) {
  visitor.value("scheme", scheme_);
  visitor.value("accurate_step", accurate_step_);
  visitor.value("trial_gap", gap_);
  visitor.value("next_trial", next_trial_);
  visitor.value("thorough_until", try_every_step_until_);
  if (!is_compensated()) return;
  residues_.grow_to(fields_.species());
  for (int s = 0; s < fields_.species(); ++s) residues_.list_plane(visitor, "residue_" + std::to_string(s), s);
}

}  // namespace dynascope::reaction
