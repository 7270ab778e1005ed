// When a run checkpoints by itself.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

namespace dynascope {

// Times are wall-clock seconds since it was made.
class CheckpointTimer {
 public:
  // `every` is the user's own interval, where 0 means never. Otherwise no interval is under `min_interval`.
  CheckpointTimer(std::optional<double> every, std::size_t state_bytes, double min_interval = 2)
      : every_(every.value_or(-1)), min_interval_(min_interval) {
    constexpr double kLikelyBytesPerSecond = 4e8;
    note(-static_cast<double>(state_bytes) / kLikelyBytesPerSecond, 0);
  }

  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  [[nodiscard]] bool is_due(double time) const { return every_ != 0 && time >= next_; }

  // A checkpoint was begun at `start`, and was written by `end`.
  void note(double start, double end) {
    // Under 1% of the time, which leaves room for the one at the end. Where they are cheap, a tenth of the run so far
    // is at risk, so that a run of days does not wear the disk.
    constexpr double kTimesTheCost = 120;
    next_ = end +
            (every_ > 0 ? every_ : std::max(kTimesTheCost * (end - start), std::clamp(end / 10, min_interval_, 600.0)));
  }

 private:
  double every_;  // negative for its own choice
  double min_interval_;
  double next_ = 0;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace dynascope
