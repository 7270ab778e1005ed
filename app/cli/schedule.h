// Moments spread evenly up to a goal, the last on it.
#pragma once

#include "sim/engine/run.h"

namespace dynascope {

struct Schedule {
  Moment goal;
  Clock start;
  Index count;
  std::optional<double> waits_for;  // the time that it starts at, until that has come
  Index done = 0;
  bool widens = false;  // for a goal that may be any number of steps away: each gap is longer than the last

  [[nodiscard]] double progress(Index number) const { return static_cast<double>(number) / static_cast<double>(count); }
  // Counted from 1.
  [[nodiscard]] Moment moment(Index number) const {
    if (!widens || !goal.finished || number == count) return goal.part_way(start, progress(number));
    return {.steps = start.step + std::llround(1000 * (std::pow(1.04, number) - 1)), .finished = true};
  }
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

  // For a checkpoint: what it is a schedule of, and then how far it has come.
  [[nodiscard]] std::vector<double> saved() const {
    const auto number = [](Index whole) { return static_cast<double>(whole); };
    return {number(goal.steps.value_or(-1)),
            goal.time.value_or(-1),
            number(count),
            number(start.step),
            start.time(),
            waits_for.value_or(-1),
            number(done)};
  }
  // Takes up a saved one, and returns true, if that has the same goal and count.
  bool restore(const std::vector<double>& numbers) {
    const std::vector<double> own = saved();
    if (numbers.size() != own.size() || !std::equal(own.begin(), own.begin() + 3, numbers.begin())) return false;
    const Index step = std::llround(numbers[3]);
    start = {.step = step, .base_step = step, .base_time = numbers[4]};
    waits_for = numbers[5] < 0 ? std::nullopt : std::optional(numbers[5]);
    done = std::llround(numbers[6]);
    return true;
  }
};

}  // namespace dynascope
