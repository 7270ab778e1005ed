// Chooses the time step, and watches for a blow-up.
//
// It reviews the state at fixed multiples of the step count: after every step while things change fast, and ever more
// rarely while they do not. Between edits it remembers the largest stiffness, so the step only shortens. What a stroke
// adds to that is forgotten once the stroke has had time to fade.
#pragma once

#include "kernels/reaction/stepper.h"

namespace dynascope::reaction {

struct StepWishes {
  Scheme scheme = Scheme::Euler;
  double given = 0;  // 0 to have it chosen
  double accuracy = 0.25;
  double longest = 1;
  bool is_forced = false;  // the rates depend on the time, at a pace that nothing here can see
};

struct BlowUp {
  int species;
  Int3 cell;
};

class StepControl {
 public:
  explicit StepControl(const Fields& fields) : fields_(fields) {}

  // After the equations or their parameters have changed.
  void begin(StiffnessProbe& probe, const StepWishes& wishes, Clock& clock);
  // At next_review().
  void review(StiffnessProbe& probe, Clock& clock);
  void review_stroke(StiffnessProbe& probe, Clock& clock);

  [[nodiscard]] Index next_review(const Clock& clock) const { return (clock.step / interval_ + 1) * interval_; }
  [[nodiscard]] const Stiffness& stiffness() const { return stiffness_; }
  // The estimated limit of stability, and the step that would be chosen, when the run was last calm.
  [[nodiscard]] double stable_step() const { return stable_step_; }
  // What the starting state alone would allow, before any look ahead.
  [[nodiscard]] double first_step() const { return first_step_; }
  [[nodiscard]] double safe_step() const { return safe_step_; }

  const std::vector<Extremes<double>>& extremes(const Clock& clock);
  std::optional<BlowUp> blow_up(const Clock& clock);
  // Whether the last look found one.
  [[nodiscard]] bool has_blown_up() const;

  void list_state(StateVisitor& visitor);

 private:
  struct Steps {
    double stable;
    double chosen;
  };

  [[nodiscard]] Steps steps() const;
  // Returns the largest value in the state.
  double measure(StiffnessProbe& probe, const Clock& clock, int samples);

  const Fields& fields_;
  StepWishes wishes_;
  Stiffness stiffness_;
  Stiffness before_strokes_;
  Index strokes_fade_at_ = 0;  // a step, or 0 if there are none
  Index interval_ = 1;
  double peak_ = 0;
  double chosen_step_ = 0;
  double stable_step_ = 0;
  double first_step_ = 0;
  double safe_step_ = 0;
  std::vector<Extremes<double>> extremes_;
  Index extremes_step_ = -1;
};

}  // namespace dynascope::reaction
