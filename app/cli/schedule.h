// Moments spread evenly up to a goal, the last on it.
#pragma once

#include "sim/core/run.h"

namespace dynascope {

struct Schedule {
  Moment goal;
  Clock start;
  Index count;
  std::optional<double> waits_for;  // the time that it starts at, until that has come
  Index done = 0;

  [[nodiscard]] double progress(Index number) const { return static_cast<double>(number) / static_cast<double>(count); }
  // Counted from 1.
  [[nodiscard]] Moment moment(Index number) const { return goal.part_way(start, progress(number)); }
  [[nodiscard]] Moment next() const {
    if (waits_for) return {.time = waits_for};
    return done < count ? moment(done + 1) : goal;
  }
  // How many have come due since the last call.
  Index take_due(const Run& run) {
    if (waits_for && !run.reached(next()) && !run.reached(goal)) return 0;
    if (waits_for)
      start = {.step = run.clock().step, .base_step = run.clock().step, .base_time = *std::exchange(waits_for, {})};
    const Index before = done;
    while (done < count && run.reached(next())) ++done;
    return done - before;
  }
};

}  // namespace dynascope
