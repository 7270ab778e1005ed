// Moves a body through the lattice. After an edit it glides to its new place, so the flow has time to give way.
#pragma once

#include <array>

#include "kernels/fluid/lattice.h"
#include "sim/models/fluid/body.h"

namespace dynascope::fluid {

class Mover {
 public:
  Mover(const Body& body, const Domain& domain, Lattice& lattice);

  // `at_once` is for a flow that has not begun.
  void aim(const Settings& settings, bool at_once);
  // On its way to a new place or spin.
  [[nodiscard]] bool is_gliding() const;
  [[nodiscard]] bool is_moving() const { return is_gliding() || target_[Spin] != 0 || last_change_ != Coordinates{}; }
  // Goes on by one step of the lattice. `wind` is in m/s, and sets the pace of a glide.
  void step(double time_step, double wind);
  // The surface lets this much of the wind through it, in cells a step along x.
  void set_transpiration(double speed);
  void list_state(StateVisitor& visitor);

  // As the lattice has it.
  [[nodiscard]] BodyPlacement placement() const { return placement_of(voxelised_); }
  [[nodiscard]] Pose pose_in_cells() const;
  // It changes whenever the placement does.
  [[nodiscard]] Index revision() const { return revision_; }

 private:
  // Each is a length in metres, or for Spin a speed: angles are multiplied by the body's reach.
  enum Coordinate : std::uint8_t { X, Y, Z, Pitch, Yaw, Spin, Spun, Count };
  using Coordinates = std::array<double, Count>;

  [[nodiscard]] BodyPlacement placement_of(const Coordinates& at) const;
  [[nodiscard]] static double distance(const Coordinates& from, const Coordinates& to);
  void set_motion();

  const Body& body_;
  const Domain& domain_;
  Lattice& lattice_;
  Coordinates target_{};
  // The first goes straight for the target at a limited speed, and each of the others follows the one before it. So the
  // last has neither a jump in speed nor one in acceleration.
  std::array<Coordinates, 3> stages_{};
  Coordinates voxelised_{};
  Coordinates last_change_{};  // in cells
  double transpiration_ = 0;
  Index revision_ = 0;
};

}  // namespace dynascope::fluid
