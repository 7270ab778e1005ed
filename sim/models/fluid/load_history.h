// The second half of each body's load history since the flow was last changed, with its mean and its frequency.
#pragma once

#include <span>
#include <vector>

#include "kernels/fluid/walls.h"

namespace dynascope::fluid {

class LoadHistory {
 public:
  explicit LoadHistory(int bodies) : width_(1 + 6 * bodies) {}

  void restart(double time);
  void add(double time, const std::vector<Load>& loads);
  void list_state(StateVisitor& visitor);

  struct Summary {
    Load mean;         // over whole periods, if it has any
    double frequency;  // of the transverse force; NaN unless that oscillates regularly
  };
  // Of the sum over these bodies. An oscillation below `min_amplitude` is treated as noise.
  [[nodiscard]] Summary summary(std::span<const int> bodies, double min_amplitude) const;

 private:
  // Component 0 to 2 is the force, and 3 to 5 the moment.
  [[nodiscard]] std::vector<double> series(std::span<const int> bodies, int component) const;

  Index width_;
  double start_ = 0;
  std::vector<double> rows_;  // the time, then each body's load
};

}  // namespace dynascope::fluid
