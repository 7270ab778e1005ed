#include "kernels/reaction/error_control.h"

#include <algorithm>
#include <limits>

namespace dynascope::reaction {
namespace {

constexpr Index kShortestGap = 8;
constexpr Index kReviewGap = 200;
constexpr double kUnlimited = std::numeric_limits<double>::max();
// The grid adds no error to a conserved mean, so that is held to this many tolerances.
constexpr double kMeanTolerances = 10;
// An implicit step costs about as much as this many of Euler's, at the length where it is first worth taking.
constexpr double kImplicitCost = 400;

// While a run has done less than this, Runge-Kutta's scheme has every step tried beforehand, so that no event is
// missed.
constexpr Index kThoroughUpdates = 50'000'000;
constexpr Index kThoroughSteps = 10'000;
// In FP32, rounding takes 0.6% of a change that is this part of the value.
constexpr double kMinChange = 1e-5;

Index next_multiple(Index step, Index of) { return (step + of - 1) / of * of; }

double excess(double error, double allowed) { return error == 0 ? 0 : error / allowed; }

}  // namespace

void ErrorControl::begin(const Goal& goal, const Clock& clock) {
  goal_ = goal;
  gap_ = 0;
  take_up(goal.scheme.value_or(Scheme::RungeKutta));
  thorough_until_ = clock.step + std::min(kThoroughUpdates / fields_.grid().count(), kThoroughSteps);
  accurate_step_ = kUnlimited;
  next_trial_ = clock.step;
}

void ErrorControl::take_up(Scheme scheme) {
  const bool goes_on = scheme == this->scheme() && gap_ > 0;
  scheme_ = static_cast<Index>(scheme);
  if (!is_compensated() || goes_on) return;
  residues_.grow_to(fields_.species());
  for (int s = 0; s < fields_.species(); ++s)
    fields_.executor().fill(residues_.own_bytes(s).data(), 0, residues_.own_bytes(s).size());
}

void ErrorControl::try_soon(const Clock& clock) {
  gap_ = std::min(gap_, kShortestGap / 2);
  next_trial_ = std::min(next_trial_, next_multiple(clock.step, kShortestGap));
}

// Runge-Kutta's steps are long, and a plot or a fit joins them by straight lines, which must stay within 1%.
StepRule ErrorControl::rule_for(Scheme scheme) const {
  const double own = scheme == Scheme::Euler ? 0.5 : 0.25;
  return {scheme, goal_.accuracy > 0 ? goal_.accuracy : own, goal_.longest, goal_.is_forced};
}

double ErrorControl::limit_of(Scheme scheme, const Subject& subject) const {
  return step_limits(subject.stiffness, fields_, rule_for(scheme)).chosen;
}

// It is for steps that are long, as nothing spreads or nothing has yet shown a time scale.
bool ErrorControl::is_thorough(Scheme scheme, const Subject& subject) const {
  if (scheme != Scheme::RungeKutta || subject.clock.step >= thorough_until_) return false;
  return subject.is_uniform || std::ranges::max(subject.stiffness.diffusion) == 0 ||
         limit_of(scheme, subject) == goal_.longest;
}

ErrorControl::Fit ErrorControl::fit(const Subject& subject, Scheme scheme, double step, double least,
                                    bool is_judged_by_grid) {
  const double limit = limit_of(scheme, subject);
  // Euler's scheme takes these in one pass.
  const Index steps = scheme == Scheme::Euler || is_thorough(scheme, subject) ? kShortestGap : 2;
  // A tenth of the error costs Runge-Kutta's scheme under twice the steps.
  const double tolerance = goal_.tolerance / (order_of(scheme) == 4 ? 10 : 1);
  for (step = std::clamp(step, least, std::max(least, limit));;) {
    const TrialErrors found =
        trial_.run(subject.stepper, scheme, subject.stiffness, subject.clock, static_cast<int>(steps), step);
    // In FP64, a state that has all but settled would otherwise be followed closely for ever.
    const double negligible = std::max(found.rounding, goal_.tolerance * goal_.tolerance / 10);
    const double own = tolerance * found.change + negligible;
    const bool has_moved = found.change > negligible;
    const bool has_rates = std::isfinite(subject.slowest_change);
    const bool is_at_rest = !has_moved && !has_rates;
    // Steps to and fro across a jump can cancel, whole and halved alike.
    const bool is_stuck = goal_.has_jumps && !has_moved && has_rates && subject.slowest_change * found.duration > 1e-3;
    // With no pattern, a small error may only mean that nothing has happened yet.
    if (is_judged_by_grid && !is_at_rest && found.grid_error <= tolerance * found.change) return {};
    const double over =
        is_stuck ? HUGE_VAL
                 : std::max(excess(found.error, found.grid_error + (is_judged_by_grid && !is_at_rest ? 0 : own)),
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

ErrorControl::Fit ErrorControl::fit_standby(const Subject& subject, Scheme scheme) {
  const double least = round_step(limit_of(scheme, subject) * (goal_.has_jumps ? 1e-2 : 1e-5));
  return fit(subject, scheme, scheme == this->scheme() ? accurate_step_ : kUnlimited, least);
}

// A scheme that is in use is kept down to a shorter step than it was taken up at.
ErrorControl::Fit ErrorControl::fit_euler(const Subject& subject) {
  const StepLimits limits = step_limits(subject.stiffness, fields_, rule_for(Scheme::Euler));
  const bool is_in_use = scheme() == Scheme::Euler;
  // How many of its steps cost about as much as the time that they cover does in Runge-Kutta's.
  const double shortening = (subject.stepper.fuses_euler() ? 12 : 4) * (is_in_use ? 1.5 : 1);
  const bool rounds_change_away =
      fields_.grid().precision == Precision::Single && subject.slowest_change * limits.chosen < kMinChange;
  if (goal_.is_forced || rounds_change_away) return {};
  // Where diffusion holds the step far below the reactions' time, it cannot be caught out between two trials.
  StepRule slow = rule_for(Scheme::Euler);
  slow.accuracy = std::min(slow.accuracy, 2 * goal_.tolerance);
  const bool is_held =
      limits.chosen > 0.7 * limits.stable && step_limits(subject.stiffness, fields_, slow).chosen == limits.chosen;
  return fit(subject, Scheme::Euler, is_in_use ? accurate_step_ : kUnlimited, limits.chosen / shortening, !is_held);
}

ErrorControl::Fit ErrorControl::choose(const Subject& subject) {
  if (subject.stiffness.undamped_swing > 0) return fit_standby(subject, Scheme::RungeKutta);
  const double worth_solving = kImplicitCost * limit_of(Scheme::Euler, subject);
  if (scheme() == Scheme::Implicit && limit_of(Scheme::Implicit, subject) >= worth_solving / 2) {
    if (const Fit kept = fit(subject, Scheme::Implicit, accurate_step_, worth_solving / 2); kept.passes) return kept;
  }

  Fit found = fit_euler(subject);
  if (!found.passes) found = fit_standby(subject, Scheme::RungeKutta);

  if (scheme() != Scheme::Implicit && limit_of(Scheme::Implicit, subject) >= worth_solving &&
      found.change_rate * worth_solving <= 2 * goal_.tolerance) {
    if (const Fit solved = fit(subject, Scheme::Implicit, 0, round_step(worth_solving)); solved.passes) return solved;
  }
  return found;
}

void ErrorControl::run_trials(const Subject& subject) {
  const Fit found = goal_.scheme ? fit_standby(subject, *goal_.scheme) : choose(subject);
  const double limit = limit_of(found.scheme, subject);
  const double ratio = std::min(found.step, limit) / std::min(accurate_step_, limit);
  // Beside Euler's steps, trials are dear.
  const Index longest_gap =
      found.scheme == Scheme::Euler && found.is_lasting && !goal_.is_forced ? 32 * kReviewGap : kReviewGap;
  const bool is_unsettled = found.scheme != scheme() || ratio < 0.5 || is_thorough(found.scheme, subject);
  take_up(found.scheme);
  if (is_unsettled) {
    gap_ = kShortestGap;
  } else {
    gap_ = std::clamp(ratio > 1.5 ? gap_ : 2 * gap_, kShortestGap, longest_gap);
  }
  accurate_step_ = found.step;
  next_trial_ = next_multiple(subject.clock.step + gap_, gap_ < kReviewGap ? kShortestGap : kReviewGap);
}

void ErrorControl::list_state(StateVisitor& visitor) {
  visitor.value("scheme", scheme_);
  visitor.value("accurate_step", accurate_step_);
  visitor.value("trial_gap", gap_);
  visitor.value("next_trial", next_trial_);
  visitor.value("thorough_until", thorough_until_);
  if (!is_compensated()) return;
  residues_.grow_to(fields_.species());
  for (int s = 0; s < fields_.species(); ++s) residues_.list_plane(visitor, "residue_" + std::to_string(s), s);
}

}  // namespace dynascope::reaction
