// The walls of a scene, which are its container's and then its objects', and how they move.
#pragma once

#include "kernels/granular/particle_system.h"
#include "sim/engine/kinematics.h"
#include "sim/models/granular/containers.h"

namespace dynascope::granular {

// Finding a grain's facets takes a search in each frame. So past this many wall objects, those that stand still share
// one frame, and moving one of them needs a new run.
constexpr std::size_t kMaxSeparateWalls = 8;

// Whether a live change moves a wall that may have no frame of its own.
bool moves_shared_wall(const Settings& before, const Settings& after);

class WallLayout {
 public:
  // Throws InputError.
  WallLayout(const Setup& setup, const Container& container);

  [[nodiscard]] const std::vector<Object>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<WallMesh>& meshes() const { return meshes_; }
  // Of each object, wherever its rotation and oscillation take it.
  [[nodiscard]] const std::vector<Box>& swept_bounds() const { return swept_bounds_; }
  // Of each object, along its own axes.
  [[nodiscard]] const std::vector<Double3>& sizes() const { return sizes_; }
  // Of any point of an object, between two times.
  [[nodiscard]] double top_speed(double from, double to) const;

  // Live edits of an object's place then take effect at this speed.
  void set_glide_speed(double speed);
  // If it throws InputError, nothing has changed.
  void apply(const Settings& settings, double time);
  void set_gate(bool is_closed) { is_gate_closed_ = is_closed; }
  [[nodiscard]] std::vector<FrameState> states() const;
  // Moves on by so many steps, and returns the way that it went.
  WallPath advance(const Clock& clock, Index steps);
  void list_state(StateVisitor& visitor, double& travel);

  // The objects' metrics, from the loads on all the walls.
  [[nodiscard]] std::vector<double> metrics(std::size_t object, const std::vector<WallLoad>& loads) const;

 private:
  void add_object(std::size_t index, const Mesh& mesh, int frame);
  void append_states(std::vector<FrameState>& states) const;
  [[nodiscard]] bool moves() const;

  // The container's walls have the first frames, and all move alike.
  int container_walls_;
  RotationAxis container_axis_;
  double container_radius_ = 0;  // from that axis
  PrescribedMotion container_motion_;
  MotionState container_state_;
  bool is_gate_closed_ = true;

  std::vector<Object> objects_;
  Kinematics kinematics_;
  std::vector<double> reaches_;  // of each object, from its origin
  std::vector<Box> swept_bounds_;
  std::vector<Double3> sizes_;
  std::vector<std::size_t> separate_;  // the objects that have the next frames. The others share the last
  std::vector<bool> is_present_;
  std::vector<WallMesh> meshes_;
};

}  // namespace dynascope::granular
