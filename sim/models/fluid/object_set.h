// Moves a scene's objects through the lattice.
//
// The lattice numbers their parts: the stock body may have several, and any other object is one. Those that have never
// moved are voxelised once.
#pragma once

#include "kernels/fluid/refined_lattice.h"
#include "sim/models/fluid/scales.h"
#include "sim/models/fluid/wall_speed.h"

namespace dynascope::fluid {

class ObjectSet {
 public:
  // Throws InputError, naming the object at fault.
  ObjectSet(const Arrangement& arrangement, const Settings& settings, RefinedLattice& lattice);

  // Before the first step, objects jump to their new places. If it throws InputError, nothing has changed.
  void apply(const Settings& settings, const Clock& clock);
  // Whether one has yet to reach the place that an edit gave it.
  [[nodiscard]] bool is_in_transition() const;
  [[nodiscard]] bool is_moving() const;
  // Advances by one lattice step. `flow_speed` is in m/s, and sets the speed of a transition.
  void step(const Clock& clock, double flow_speed);
  // Raises speeds().allowed if the next step would exceed it, and returns whether it did.
  bool allow_next_step(const Clock& clock);
  void list_state(StateVisitor& visitor);
  // Voxelises all of them again, where they are.
  void settle();

  [[nodiscard]] const std::vector<Body>& bodies() const { return arrangement_.bodies; }
  [[nodiscard]] WallSpeeds speeds() const;
  // The parts of body i run from first_part(i) to first_part(i + 1).
  [[nodiscard]] int first_part(std::size_t body) const { return first_parts_[body]; }
  [[nodiscard]] int parts() const { return first_parts_.back(); }
  // From a body's mesh to the scene, as it was last voxelised.
  [[nodiscard]] Pose pose(std::size_t body) const;
  [[nodiscard]] Pose pose_in_cells(std::size_t body) const;
  [[nodiscard]] std::map<std::string, Pose> motions() const { return kinematics_.motions(); }

 private:
  // Of a body. It holds only doubles, so that it is checkpointed as an array.
  struct Track {
    double has_moved = 0;
    Pose voxelised;
    RigidVelocity<double> velocity;  // in cells and steps

    [[nodiscard]] bool has_velocity() const { return !(velocity.linear == Double3{} && velocity.angular == Double3{}); }
  };

  [[nodiscard]] bool moves(std::size_t track) const;
  // Returns whether the bodies have moved far enough to be voxelised again.
  bool step_tracks(const Clock& clock, double flow_speed);
  // At 0, an edit makes the bodies jump.
  void set_glide_speed(double speed);
  void place_tracks();
  void find_speeds(double time);
  void send_shapes();
  void send_motions();
  [[nodiscard]] std::vector<Pose> part_poses() const;
  void place();
  void migrate_stock_body(StateVisitor& visitor);

  const Arrangement& arrangement_;
  const Domain& domain_;
  RefinedLattice& lattice_;
  std::vector<int> first_parts_{0};
  std::vector<mesh::Shape> shapes_;
  Kinematics kinematics_;
  WallSpeed wall_speed_;
  std::vector<Track> tracks_;
  std::vector<std::string> track_names_;
  std::vector<std::size_t> parents_first_;
  double travel_ = 0;  // the most that a body's surface has moved since it was voxelised, in cells
  double nominal_speed_ = 0;
  double allowed_speed_ = 0;
};

}  // namespace dynascope::fluid
