// Chooses a scheme and a step whose measured error is a small part of the change that they make.
//
// Runge-Kutta is the default. Euler is many times faster, and is used where its error is no larger than the spatial
// error: a pattern a few cells across gains nothing from steps more accurate than its stencil. The implicit scheme is
// taken where stability would limit the others to far shorter steps than their error needs.
#pragma once

#include "kernels/reaction/step_limits.h"
#include "kernels/reaction/step_trial.h"

namespace dynascope::reaction {

class ErrorControl {
 public:
  struct Target {
    std::optional<Scheme> scheme;  // empty for an automatic choice
    double tolerance = 0;
    double accuracy = 0;  // see StepRule; 0 for the scheme's own
    double longest = 1;
    bool is_forced = false;
    bool has_jumps = false;  // the rates are discontinuous, so no step is short enough
  };

  struct Context {
    Stepper& stepper;
    const Stiffness& stiffness;
    const Clock& clock;
    double slowest_change;  // of any species that does change: its rate over its size
    bool is_uniform;
  };

  static constexpr int kPlanesPerSpecies = StepTrial::kPlanesPerSpecies + 1;

  explicit ErrorControl(Fields& fields)
      : fields_(fields), trial_(fields), residues_(fields.executor(), fields.grid()) {}

  void begin(const Target& target, const Clock& clock);
  // Trials come at multiples of 8 steps, and ever more rarely while they change nothing.
  void run_trials(const Context& context);
  // Call when the state has begun to change fast.
  void schedule_early_trial(const Clock& clock);

  [[nodiscard]] Index next_trial() const { return next_trial_; }
  [[nodiscard]] Scheme scheme() const { return static_cast<Scheme>(scheme_); }
  [[nodiscard]] StepRule rule() const { return rule_for(scheme()); }
  [[nodiscard]] double accurate_step() const { return accurate_step_; }

  // Null unless sums are compensated: see Stepper::advance.
  [[nodiscard]] const Planes* residues() const { return is_compensated() ? &residues_ : nullptr; }

  void list_state(StateVisitor& visitor);

 private:
  struct Fit {
    Scheme scheme;
    double step;
    double change_rate;
    bool passes;
    bool is_persistent = false;  // the state is at rest or a pattern, whose error changes slowly
  };

  [[nodiscard]] bool is_compensated() const {
    return scheme() == Scheme::RungeKutta && fields_.grid().precision == Precision::Single;
  }
  [[nodiscard]] bool tries_every_step(Scheme scheme, const Context& context) const;
  void select_scheme(Scheme scheme);
  [[nodiscard]] StepRule rule_for(Scheme scheme) const;
  [[nodiscard]] double limit_of(Scheme scheme, const Context& context) const;
  // Shortens the step from `step` until its error is allowed, but not below `least`.
  Fit fit(const Context& context, Scheme scheme, double step, double least, bool compares_with_grid_error = false);
  Fit fit_fallback(const Context& context, Scheme scheme);
  Fit fit_euler(const Context& context);
  Fit choose(const Context& context);

  Fields& fields_;
  StepTrial trial_;
  Planes residues_;
  Target target_;
  Index scheme_ = 0;
  double accurate_step_ = 0;
  Index gap_ = 0;
  Index next_trial_ = 0;
  Index try_every_step_until_ = 0;  // a step
};

}  // namespace dynascope::reaction
