// Measures a scheme's error by step doubling: a few steps are taken, then the same time is covered in steps half as
// long, and the state is put back. Its sums are in fixed point, so they do not depend on the back end or the ranks.
#pragma once

#include "kernels/reaction/stepper.h"

namespace dynascope::reaction {

// Over the trial's steps. Each is a mean over the cells, as a part of its species' mean size, and the largest among
// the species.
struct TrialErrors {
  double duration = 0;
  double change = 0;
  double error = 0;  // infinite if the trial blew up
  double error_of_mean = 0;
  double grid_error = 0;  // the truncation error of diffusion's stencil, along x
  double rounding = 0;    // the most that rounding can add to `error`
};

// A species that is smaller than this counts as zero: its changes would underflow.
inline double min_significant_size(Precision precision) { return precision == Precision::Single ? 1e-28 : 1e-280; }

class StepTrial {
 public:
  explicit StepTrial(Fields& fields)
      : fields_(fields), start_(fields.executor(), fields.grid()), coarse_(fields.executor(), fields.grid()) {}

  static constexpr int kPlanesPerSpecies = 2;

  TrialErrors run(Stepper& stepper, Scheme scheme, const Stiffness& stiffness, const Clock& clock, int steps,
                  double step);

 private:
  [[nodiscard]] TrialErrors compare(Scheme scheme, const Stiffness& stiffness, int steps, double step) const;

  Fields& fields_;
  Planes start_;
  Planes coarse_;
};

}  // namespace dynascope::reaction
