// Chooses the time step, and watches for a blow-up.
//
// It checks the state at fixed multiples of the step count: after every step while things change fast, and ever more
// rarely while they do not. Between edits it keeps the largest stiffness seen, so the limit on the step only shortens.
// Stiffness added by a brush stroke is dropped once the stroke has had time to fade. Below that limit, ErrorControl
// sets the step.
#pragma once

#include "kernels/reaction/error_control.h"

namespace dynascope::reaction {

struct StepOptions {
  ErrorControl::Target target;
  double given = 0;      // 0 for an automatic step
  double stop_time = 0;  // a time that a chosen step is shortened to meet
  bool is_fractional = false;
  bool is_discrete = false;  // the step is part of the model
  // False with a history, with noise drawn in each step, or with a discrete model: none can repeat a time interval.
  bool can_repeat_steps = true;

  // A scheme and an accuracy together fix the rule for the step.
  [[nodiscard]] bool is_free() const { return given == 0 && !(target.scheme && target.accuracy > 0); }
  [[nodiscard]] bool has_trials() const { return is_free() && can_repeat_steps; }
  [[nodiscard]] Scheme first_scheme() const;
};

struct BlowUp {
  int species;
  Int3 cell;
};

class StepControl {
 public:
  explicit StepControl(Fields& fields) : fields_(fields), errors_(fields) {}

  // After the equations or their parameters have changed.
  void begin(Stepper& stepper, StiffnessProbe& probe, const StepOptions& options, Clock& clock);
  // Call at next_check().
  void check(Stepper& stepper, StiffnessProbe& probe, Clock& clock);
  void check_after_stroke(Stepper& stepper, StiffnessProbe& probe, Clock& clock);

  [[nodiscard]] Index next_check(const Clock& clock) const;
  [[nodiscard]] Scheme scheme() const;
  // For Stepper::advance.
  [[nodiscard]] const Planes* residues() const { return options_.has_trials() ? errors_.residues() : nullptr; }
  // What the stiffness alone allows.
  [[nodiscard]] double stiff_step() const { return chosen_step_; }
  // Before it is shortened to land on a time.
  [[nodiscard]] double chosen_step() const;
  [[nodiscard]] const Stiffness& stiffness() const { return stiffness_; }
  // The estimated limit of stability, and the step that would be chosen, when the state last changed slowly.
  [[nodiscard]] double stable_step() const { return stable_step_; }
  // What the starting state alone would allow, before any look ahead.
  [[nodiscard]] double first_step() const { return first_step_; }
  [[nodiscard]] double safe_step() const { return safe_step_; }

  const std::vector<Extremes<double>>& extremes(const Clock& clock);
  std::optional<BlowUp> blow_up(const Clock& clock);
  // Whether the last check found a blow-up.
  [[nodiscard]] bool has_blown_up() const;

  void list_state(StateVisitor& visitor);

 private:
  [[nodiscard]] StepLimits limits() const;
  // Returns the limits that it chose within.
  StepLimits choose_step(Stepper& stepper, const StiffnessProbe& probe, Clock& clock);
  // The slowest that any species changes, as a part of its size, where that is more than rounding would give it.
  [[nodiscard]] double slowest_change(const StiffnessProbe& probe) const;
  // Returns the largest value in the state.
  double measure(StiffnessProbe& probe, const Clock& clock, int samples);

  const Fields& fields_;
  StepOptions options_;
  ErrorControl errors_;
  Stiffness stiffness_;
  Stiffness before_strokes_;
  Index strokes_fade_at_ = 0;  // a step, or 0 if there are none
  Index interval_ = 1;
  double peak_ = 0;
  double chosen_step_ = 0;  // by the stiffness alone
  double stable_step_ = 0;
  double first_step_ = 0;
  double safe_step_ = 0;
  std::vector<Extremes<double>> extremes_;
  Index extremes_step_ = -1;
};

}  // namespace dynascope::reaction
