// A bound on the speed of the objects' surfaces, from which the time step is chosen. Speeds are in m/s.
#pragma once

#include "sim/models/fluid/arrangement.h"

namespace dynascope::fluid {

class WallSpeed {
 public:
  // The bodies are those of the kinematics that is given below, in its order.
  WallSpeed(const Settings& settings, std::span<const Body> bodies);

  // Whether a formula or a table sets it.
  [[nodiscard]] bool varies() const { return varies_; }
  // Whether it can change with no edit, as it also can where one object carries another.
  [[nodiscard]] bool can_change() const { return varies_ || has_parents_; }
  [[nodiscard]] int ancestors(std::size_t body) const {
    return drives_[body].parent < 0 ? 0 : 1 + ancestors(drives_[body].parent);
  }
  // With the objects where they are now. A formula that is out of its range counts as 0.
  [[nodiscard]] double at(double time, const Kinematics& kinematics) const;
  // A speed that is not exceeded in the next thousand of the steps that suit it.
  [[nodiscard]] double ahead_of(double time, const Kinematics& kinematics, double spacing) const;

 private:
  struct Drive {
    TimeFunction rpm;
    TimeFunction velocity;
    double oscillation;  // its peak speed
    int parent;          // -1 if none
  };

  std::span<const Body> bodies_;
  std::vector<Drive> drives_;
  bool varies_ = false;
  bool has_parents_ = false;
};

// How far a body reaches from an axis through its origin, given its own axis. Both are unit vectors.
double radius_about(const Body& body, Double3 own_axis, Double3 axis);

}  // namespace dynascope::fluid
