// The longest time steps that a stiffness allows, before any step is tried.
#pragma once

#include "kernels/reaction/stepper.h"

namespace dynascope::reaction {

struct StepRule {
  Scheme scheme;
  double accuracy;  // the step is at most this part of the fastest reaction's time
  double longest;
  bool is_forced;  // the rates depend on time explicitly, at an unknown time scale
  // No trial can measure the error, so a first-order scheme must follow the reactions much more closely.
  bool is_cautious = false;
};

struct StepLimits {
  double stable;
  double chosen;
};

StepLimits step_limits(const Stiffness& stiffness, const Fields& fields, const StepRule& rule);

// Rounded down to two digits, as it would be typed.
double round_step(double step);

}  // namespace dynascope::reaction
