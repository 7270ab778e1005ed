// The second half of each body's load history since the flow was last changed, with its mean and its frequency.
#pragma once

#include <span>
#include <vector>

#include "kernels/fluid/walls.h"
#include "sim/base/time_mean.h"
#include "sim/models/fluid/history.h"

namespace dynascope::fluid {

class LoadHistory {
 public:
  explicit LoadHistory(int bodies) : rows_("load", Index{6} * bodies) {}

  void restart(double time) { rows_.restart(time); }
  void add(double time, const std::vector<Load>& loads) { rows_.add(time, {&loads[0].force.x, 6 * loads.size()}); }
  void list_state(StateVisitor& visitor) { rows_.list_state(visitor); }
  [[nodiscard]] double start() const { return rows_.start(); }

  struct Summary {
    Load mean;         // over whole periods, if it has any
    Load error;        // half of its 95% interval
    double frequency;  // of the transverse force; NaN unless that oscillates regularly
  };
  // Of the sum over these bodies. An oscillation below `min_amplitude` is treated as noise.
  [[nodiscard]] Summary summary(std::span<const int> bodies, double min_amplitude) const;

  // Whether that sum's mean is known to this share of its size. A moment counts as a force at the end of `arm`.
  // The drag along `wind`, which may be a hundredth of the lift, must also drift by less than that share of itself.
  [[nodiscard]] bool has_settled(std::span<const int> bodies, double min_amplitude, double arm, double share,
                                 Double3 wind) const;

 private:
  // Component 0 to 2 is the force, and 3 to 5 the moment.
  [[nodiscard]] std::vector<double> series(std::span<const int> bodies, int component) const;
  // Of each component. It sets `frequency` if there is one.
  [[nodiscard]] std::vector<TimeMean> means(std::span<const int> bodies, double min_amplitude, double& frequency) const;

  History rows_;
};

}  // namespace dynascope::fluid
