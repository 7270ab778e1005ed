// Finds where a blow-up began. By the time one is seen it may have spread over the grid, so the steps since the last
// finite state are replayed, one by one.
#pragma once

#include <algorithm>

#include "kernels/reaction/step_control.h"

namespace dynascope::reaction {

class BlowUpLocator {
 public:
  explicit BlowUpLocator(Fields& fields) : fields_(fields), copy_(fields.executor(), fields.grid()) {}

  // The largest grids cannot spare the memory, and a history cannot be rewound.
  static bool is_possible(const FieldGrid& grid, const std::vector<double>& orders) {
    return grid.count() <= Index{1} << 24U && std::ranges::min(orders) == 1;
  }

  // Call whenever the equations, the time step or the state may have changed other than by stepping.
  void mark(const Clock& clock, bool is_finite) {
    clock_.reset();
    if (!is_finite || !is_possible(fields_.grid(), fields_.orders()) || fields_.executor().communicator() != nullptr)
      return;
    clock_ = clock;
    fields_.copy_state_to(copy_);
  }

  // Leaves the fields at the first diverged step up to `now`, if it can, and returns the clock that they are then at.
  Clock first_diverged(const Clock& now, Stepper& stepper, StepControl& control) {
    if (!clock_ || clock_->step + 1 >= now.step) return now;
    Clock clock = *std::exchange(clock_, {});
    fields_.copy_state_from(copy_);
    do {
      stepper.advance(control.scheme(), clock, 1, control.stiffness());
    } while (!control.blow_up(clock) && clock.step < now.step);
    return clock;
  }

 private:
  Fields& fields_;
  Planes copy_;
  std::optional<Clock> clock_;
};

}  // namespace dynascope::reaction
