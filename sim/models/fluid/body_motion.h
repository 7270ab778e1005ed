// Moves the stock body while it has no motion but a steady spin. After an edit it makes a smooth transition to its new
// placement, since a jump would cause pressure waves.
#pragma once

#include <array>

#include "sim/models/fluid/body.h"

namespace dynascope::fluid {

constexpr double kTransitionSpeed = 0.2;    // as a fraction of the flow's speed
constexpr double kMaxDisplacement = 0.025;  // cells that a surface may move before it is voxelised again

class BodyMotion {
 public:
  BodyMotion(const Body& body, const Domain& domain);

  // `at_once` is for a flow that has not begun. Returns whether the body has jumped.
  bool set_target(const Settings& settings, bool at_once);
  // Whether it has yet to reach the target placement or spin.
  [[nodiscard]] bool is_in_transition() const;
  [[nodiscard]] bool is_moving() const {
    return is_in_transition() || target_[Spin] != 0 || last_change_ != Coordinates{};
  }
  // Advances by one lattice step. `wind` is in m/s, and sets the speed of a transition. Returns whether it has moved
  // far enough to be voxelised again.
  bool step(double time_step, double wind);
  void list_state(StateVisitor& visitor);

  // The placement that was last voxelised.
  [[nodiscard]] BodyPlacement placement() const { return placement_of(voxelised_); }
  // Over the last step, in cells and steps.
  [[nodiscard]] RigidVelocity<double> velocity() const;

 private:
  // Each is a length in metres, or for Spin a speed: angles are multiplied by the body's reach.
  enum Coordinate : std::uint8_t { X, Y, Z, Pitch, Yaw, Spin, SpinAngle, Count };
  using Coordinates = std::array<double, Count>;

  [[nodiscard]] BodyPlacement placement_of(const Coordinates& at) const;
  [[nodiscard]] static double distance(const Coordinates& from, const Coordinates& to);

  const Body& body_;
  const Domain& domain_;
  Coordinates target_{};
  // A chain of filters. The first stage moves straight to the target at a limited speed, and each of the others lags
  // the one before it. So the last has a continuous velocity and acceleration.
  std::array<Coordinates, 3> stages_{};
  Coordinates voxelised_{};
  Coordinates last_change_{};  // in cells
};

}  // namespace dynascope::fluid
