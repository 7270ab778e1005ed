// Simulated time. It is counted from the last change of time step, so it does not depend on how steps were batched.
#pragma once

#include "kernels/core/portable.h"

namespace dynascope {

struct Clock {
  Index step = 0;
  double time_step = 0;
  Index base_step = 0;
  double base_time = 0;
  bool is_finished = false;  // of a simulation that works towards a result

  [[nodiscard]] HOST_DEVICE double time_at(Index later_step) const {
    return base_time + static_cast<double>(later_step - base_step) * time_step;
  }
  [[nodiscard]] double time() const { return time_at(step); }

  void set_time_step(double value) {
    if (value == time_step) return;
    base_time = time();
    base_step = step;
    time_step = value;
  }
};

}  // namespace dynascope
