#include "kernels/reaction/step_control.h"

#include <algorithm>
#include <bit>

namespace dynascope::reaction {
namespace {

// Each divides the next, and 8 is a whole number of passes.
constexpr std::array<Index, 4> kIntervals = {1, 8, 40, 200};
// A time that is this near, in steps, has been reached.
constexpr double kReached = 1e-6;

}  // namespace

Scheme StepOptions::first_scheme() const {
  return target.scheme.value_or(is_fractional && given == 0 && !is_discrete ? Scheme::Implicit : Scheme::Euler);
}

Scheme StepControl::scheme() const {
  if (options_.has_trials()) return errors_.scheme();
  // Euler's scheme makes undamped waves grow, whatever step is given.
  const bool needs_runge_kutta =
      !options_.target.scheme && options_.can_repeat_steps && stiffness_.undamped_frequency > 0;
  return needs_runge_kutta ? Scheme::RungeKutta : options_.first_scheme();
}

StepLimits StepControl::limits() const {
  constexpr double kUsualAccuracy = 0.25;
  if (options_.has_trials()) return step_limits(stiffness_, fields_, errors_.rule());
  const ErrorControl::Target& target = options_.target;
  return step_limits(stiffness_, fields_,
                     {scheme(), target.accuracy > 0 ? target.accuracy : kUsualAccuracy, target.longest,
                      target.is_forced, target.accuracy == 0 && options_.given == 0 && !options_.is_discrete});
}

double StepControl::chosen_step() const {
  return options_.has_trials() ? std::min(chosen_step_, errors_.accurate_step()) : chosen_step_;
}

Index StepControl::next_check(const Clock& clock) const {
  Index next = (clock.step / interval_ + 1) * interval_;
  if (options_.has_trials() && errors_.next_trial() > clock.step) next = std::min(next, errors_.next_trial());
  if (options_.stop_time > 0 && options_.given == 0) {
    const double last_whole = static_cast<double>(clock.base_step) +
                              std::floor((options_.stop_time - clock.base_time) / clock.time_step + kReached);
    if (last_whole > static_cast<double>(clock.step) && last_whole < static_cast<double>(next))
      next = static_cast<Index>(last_whole);
  }
  return next;
}

double StepControl::slowest_change(const StiffnessProbe& probe) const {
  const auto size_of = [&](int s) { return std::max({-extremes_[s].low, extremes_[s].high, 0.0}); };
  double slowest = HUGE_VAL;
  for (int s = 0; s < fields_.species(); ++s) {
    double noise = 0;
    for (int other = 0; other < fields_.species(); ++other)
      noise += 100 * FLT_EPSILON * stiffness_.any_wave[s][other] * size_of(other);
    // In a pattern, rounding errs differently in each cell, and so matters less.
    const double weight = extremes_[s].high - extremes_[s].low > 0.1 * size_of(s) ? 10 : 1;
    if (probe.max_rates()[s] > noise && size_of(s) >= min_significant_size(fields_.grid().precision))
      slowest = std::min(slowest, weight * probe.max_rates()[s] / size_of(s));
  }
  return slowest;
}

StepLimits StepControl::choose_step(Stepper& stepper, const StiffnessProbe& probe, Clock& clock) {
  if (options_.has_trials() && clock.step >= errors_.next_trial() && !has_blown_up())
    errors_.run_trials({stepper, stiffness_, clock, slowest_change(probe),
                        std::ranges::all_of(extremes_, [](const auto& found) { return found.low == found.high; })});
  const StepLimits found = limits();
  chosen_step_ = found.chosen;
  if (options_.given > 0) return found;
  const double step = chosen_step();
  const double left = options_.stop_time - clock.time();
  clock.set_time_step(left > kReached * step && left < (1 - kReached) * step ? left : step);
  return found;
}

const std::vector<Extremes<double>>& StepControl::extremes(const Clock& clock) {
  if (std::exchange(extremes_step_, clock.step) == clock.step) return extremes_;
  extremes_.clear();
  for (int i = 0; i < fields_.species(); ++i) extremes_.push_back(fields_.extremes(fields_.plane(i)));
  return extremes_;
}

bool StepControl::has_blown_up() const {
  return std::ranges::any_of(extremes_, [](const auto& found) { return found.first_diverged != kNoCell; });
}

std::optional<BlowUp> StepControl::blow_up(const Clock& clock) {
  const auto first = std::ranges::min_element(extremes(clock), {}, &Extremes<double>::first_diverged);
  if (first->first_diverged == kNoCell) return std::nullopt;
  return BlowUp{static_cast<int>(first - extremes_.begin()),
                cell_at(fields_.grid().layout.cells, first->first_diverged)};
}

double StepControl::measure(StiffnessProbe& probe, const Clock& clock, int samples) {
  std::vector<Index> cells;
  PerSpecies scales{};
  for (int s = 0; s < fields_.species(); ++s) {
    const Extremes<double>& found = extremes(clock)[s];
    if (found.at_low == kNoCell) continue;
    cells.insert(cells.end(), {found.at_low, found.at_high});
    scales[s] = std::max(-found.low, found.high);
  }
  const double peak = std::ranges::max(scales);
  std::ranges::replace(scales, 0.0, peak > 0 ? peak : 1.0);
  probe.measure(clock, samples, cells, stiffness_);
  if (first_step_ == 0) first_step_ = limits().chosen;
  probe.look_ahead(l1_factor(std::ranges::min(fields_.orders()), kIntervals.back() * limits().chosen), scales,
                   stiffness_);
  return peak;
}

void StepControl::begin(Stepper& stepper, StiffnessProbe& probe, const StepOptions& options, Clock& clock) {
  options_ = options;
  stiffness_ = {};
  first_step_ = 0;
  strokes_fade_at_ = 0;
  if (options.has_trials()) errors_.begin(options.target, clock);
  // Formulas may use the step.
  if (clock.time_step == 0 || options.given > 0)
    clock.set_time_step(options.given > 0 ? options.given : options.target.longest);
  peak_ = measure(probe, clock, 1024);
  stable_step_ = choose_step(stepper, probe, clock).stable;
  safe_step_ = chosen_step_;
  interval_ = 1;
}

void StepControl::check(Stepper& stepper, StiffnessProbe& probe, Clock& clock) {
  if (blow_up(clock)) return;
  const Stiffness before = stiffness_;
  if (strokes_fade_at_ > 0 && clock.step >= strokes_fade_at_) {
    stiffness_ = before_strokes_;
    strokes_fade_at_ = 0;
  }
  const double peak = measure(probe, clock, kSampleCells);
  bool is_slow = peak <= 1.5 * peak_ && limits().chosen >= 0.8 * chosen_step_;
  for (int i = 0; i < fields_.species(); ++i)
    is_slow = is_slow && stiffness_.diffusion[i] <= 1.25 * before.diffusion[i];
  peak_ = peak;
  if (!is_slow) errors_.schedule_early_trial(clock);
  const StepLimits found = choose_step(stepper, probe, clock);
  const bool exceeds_stability = clock.time_step > 1.25 * found.stable;
  if (is_slow && !exceeds_stability && interval_ > kIntervals[1]) {
    stable_step_ = found.stable;
    safe_step_ = found.chosen;
  }
  const auto longer = std::ranges::upper_bound(kIntervals, interval_);
  if (!is_slow || exceeds_stability) {
    interval_ = is_slow ? kIntervals[1] : 1;
  } else if (longer != kIntervals.end() && clock.step % *longer == 0) {
    interval_ = *longer;
  }
}

void StepControl::check_after_stroke(Stepper& stepper, StiffnessProbe& probe, Clock& clock) {
  constexpr Index kFadingSteps = 1000;
  if (std::exchange(strokes_fade_at_, clock.step + kFadingSteps) == 0) before_strokes_ = stiffness_;
  extremes_step_ = -1;
  errors_.schedule_early_trial(clock);
  check(stepper, probe, clock);
  interval_ = 1;
}

void StepControl::list_state(StateVisitor& visitor) {
  for (const auto& [name, stiffness] :
       {std::pair("stiffness", &stiffness_), std::pair("stiffness_before_strokes", &before_strokes_)}) {
    auto flat = std::bit_cast<std::array<double, sizeof(Stiffness) / sizeof(double)>>(*stiffness);
    visitor.host_array(name, flat.data(), std::ssize(flat));
    *stiffness = std::bit_cast<Stiffness>(flat);
  }
  visitor.value("strokes_fade_at", strokes_fade_at_);
  visitor.value("review_interval", interval_);
  visitor.value("peak", peak_);
  visitor.value("chosen_step", chosen_step_);
  visitor.value("stable_step", stable_step_);
  visitor.value("safe_step", safe_step_);
  if (options_.has_trials()) errors_.list_state(visitor);
  if (visitor.overwrites()) extremes_step_ = -1;
}

}  // namespace dynascope::reaction
