// Where objects are and how fast they move, from their placements, their motions and their parents.
#pragma once

#include <array>
#include <map>

#include "kernels/core/state.h"
#include "kernels/mesh/rigid_motion.h"
#include "sim/base/settings.h"
#include "sim/base/time_function.h"

namespace dynascope {

// An object is known by its index in the list that this was made from. Speeds are integrated over time, so a live
// change of one causes no jump.
class Kinematics {
 public:
  static constexpr int kMaxAncestors = 32;

  // Their roles have placement_parameters, and perhaps motion_parameters. Throws InputError for a parent that is
  // missing, or a loop of them.
  Kinematics(const Settings& settings, const std::vector<Object>& objects);

  // Applies changed live parameters at this time. If it throws InputError, nothing has changed.
  void apply(const Settings& settings, double time);
  // How an edit of an object's place or angles takes effect.
  struct Glide {
    double speed = 0;  // no point within `reach` of its origin moves faster for it; 0 to jump
    double reach = 0;
    double lag = 0;  // above 0, it starts and stops over about this time, and so does a change of rpm
  };
  void set_glide(std::size_t index, Glide glide);
  // Puts it part of the way through a glide, and turned by `angle` at `spin` radians a second.
  void set_state(std::size_t index, const Placement& place, double angle, double spin);
  // By one step from this time. Throws InputError if a formula leaves its range.
  void advance(double time, double step);
  // It lists nothing if there are no objects.
  void list_state(StateVisitor& visitor);

  // A frame that the simulation moves itself, such as a container's.
  struct Mount {
    Pose pose;
    RigidVelocity<double> velocity;
    bool moves = false;
  };
  // From now on it carries this object, unless that has a parent.
  void put_on_mount(std::size_t index) { frames_[index].is_mounted = frames_[index].parent < 0; }
  void move_mount(const Mount& mount) { mount_ = mount; }
  // Whether it has the mount's own pose and velocity.
  [[nodiscard]] bool rests_on_mount(std::size_t index) const;
  // It and what carries it, by name.
  [[nodiscard]] std::vector<std::string> chain(std::size_t index) const;

  // From the object's own frame to the scene's. The pivot is the origin, or the mount's if it rests on that.
  [[nodiscard]] Pose pose(std::size_t index) const;
  // By name, for those that their own or their carriers' motions have taken from where their keys place them: the turn
  // in their own frames, and the shift in the scene's.
  [[nodiscard]] std::map<std::string, Pose> motions() const;
  // Over the last step, about the origin of the object's frame. The angular one is in radians.
  [[nodiscard]] RigidVelocity<double> velocity(std::size_t index) const;
  // The unit vector along its axis, in the scene's frame.
  [[nodiscard]] Double3 axis(std::size_t index) const { return pose(index).rotation * frames_[index].axis; }
  // An upper bound on the speed of a point within `reach` of its origin, between two times. It leaves out gliding.
  [[nodiscard]] double top_speed(std::size_t index, double reach, double from, double to) const;
  [[nodiscard]] bool is_gliding(std::size_t index) const {
    return states_[index].place != frames_[index].target || is_spinning_up(frames_[index], states_[index]);
  }
  // Whether it, or what carries it, has a motion now or is gliding.
  [[nodiscard]] bool moves(std::size_t index) const;

 private:
  // `at`, and then roll, pitch and yaw in radians.
  using Coordinates = std::array<double, 6>;
  struct Frame {
    int parent = -1;
    bool is_mounted = false;
    Double3 axis{0, 0, 1};
    Coordinates target{};
    Glide glide;
    // Empty if its role has no motion.
    std::optional<TimeFunction> rpm;
    std::optional<TimeFunction> velocity;

    [[nodiscard]] bool varies() const { return rpm && !(rpm->is_constant() && velocity->is_constant()); }
  };
  // All doubles, so that it is checkpointed as an array.
  struct State {
    PrescribedMotion motion;
    MotionState integral;
    Coordinates place{};
    Coordinates place_rate{};
    // Of a glide, relative to `place`.
    Coordinates leader{};
    Coordinates follower{};
  };

  static void evaluate(const std::string& name, const Frame& frame, double time, PrescribedMotion& motion);
  static void glide(const Frame& frame, double step, State& state);
  static bool is_spinning_up(const Frame& frame, const State& state);
  [[nodiscard]] bool has_own_motion(std::size_t index) const;
  [[nodiscard]] Pose pose_in_parent(std::size_t index) const;
  [[nodiscard]] Pose pose_at_rest(std::size_t index) const;

  std::vector<std::string> names_;      // the objects, and then their other ancestors
  std::vector<std::string> row_names_;  // with the role, since one that takes another role starts afresh
  std::vector<Frame> frames_;
  std::vector<State> states_;
  Mount mount_;
};

}  // namespace dynascope
