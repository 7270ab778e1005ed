// The walls of a scene and how they move. The container's come first, and ride on its own motion.
#pragma once

#include "kernels/granular/particle_system.h"
#include "sim/engine/kinematics.h"
#include "sim/models/granular/containers.h"

namespace dynascope::granular {

// Finding a grain's facets takes a search in each frame. So past this many walls beside the stock ones, those that
// stand still share one frame, and moving one of them rebuilds the solver.
constexpr std::size_t kMaxSeparateWalls = 8;

// Whether a live change moves a wall that may have no frame of its own.
bool moves_shared_wall(const Settings& before, const Settings& after);

// The sinks, and then the meters.
std::vector<Object> placed_zones(const Settings& settings);

class WallLayout {
 public:
  struct Wall {
    Object object;
    Mesh mesh;                        // in its own frame
    bool is_containers = false;       // the container carries it
    std::optional<Box> swept_bounds;  // wherever its motion takes it; none if it is just as the container has it
    Double3 size;                     // along its own axes
    double reach = 0;                 // from its origin
    double opens_at = HUGE_VAL;
  };

  // Throws InputError.
  WallLayout(const Setup& setup, const Container& container);

  [[nodiscard]] const std::vector<Wall>& walls() const { return walls_; }
  [[nodiscard]] const std::vector<WallMesh>& meshes() const { return meshes_; }
  // Of the walls, and then of placed_zones.
  [[nodiscard]] const Kinematics& kinematics() const { return kinematics_; }
  // Of any point of a wall between two times, apart from the container's own motion.
  [[nodiscard]] double top_speed(double from, double to) const;
  // For each wall, its index in an earlier layout; kNone if it is new, has another mesh or has jumped.
  [[nodiscard]] std::vector<int> indices_in(const WallLayout& earlier) const;

  // Live edits of a wall's place then take effect at this speed.
  void set_glide_speed(double speed);
  // If it throws InputError, nothing has changed.
  void apply(const Settings& settings, double time);
  // Opens the walls whose time has come. Returns whether there were any.
  bool open_until(double time);
  [[nodiscard]] std::vector<FrameState> states() const;
  // Moves on by so many steps, and returns the way that it went.
  WallPath advance(const Clock& clock, Index steps);
  void list_state(StateVisitor& visitor, double& travel);

  // A wall's metrics, from the loads on all of them.
  [[nodiscard]] std::vector<double> metrics(std::size_t wall, const std::vector<WallLoad>& loads) const;

 private:
  void add_wall(const Object& object, ObjectMeshes& mesh_of, const Settings& settings, const Container& container);
  void choose_frames(const Settings& settings, const Rebuild* rebuild);
  [[nodiscard]] Box swept_bounds(std::size_t index, const Settings& settings) const;
  void append_states(std::vector<FrameState>& states) const;
  [[nodiscard]] bool container_moves() const;
  void move_container();

  RotationAxis container_axis_;
  double container_radius_ = 0;  // from that axis
  PrescribedMotion container_motion_;
  MotionState container_state_;
  double opened_until_ = 0;

  std::vector<Wall> walls_;
  Kinematics kinematics_;
  std::vector<std::size_t> separate_;  // the walls that have the first frames. The others share the last
  std::vector<WallMesh> meshes_;
};

}  // namespace dynascope::granular
