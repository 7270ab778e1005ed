// The shapes of a scene's objects, by which a window picks, outlines and moves them.
#pragma once

#include "kernels/mesh/rigid_motion.h"
#include "sim/engine/run.h"

namespace dynascope {

struct ObjectShape {
  Object object;
  std::shared_ptr<const Mesh> mesh;  // in its own frame
  Box bounds;                        // likewise
  std::optional<Double3> at;         // its true place; none if that cannot be set
  Pose pose;                         // before its own motion

  // Where its motion so far (see Kinematics::motions) has taken it.
  [[nodiscard]] ObjectShape moved(const std::map<std::string, Pose>& motions) const;
  // Whether a ray meets it. One that spins is taken for its box.
  [[nodiscard]] bool is_hit(const Settings& settings, Double3 from, Double3 direction) const;
};

// As the settings place it, with `at` for its place in its parent's frame.
Pose pose_of(const Settings& settings, const Object& object, Double3 at);

// Keeps the meshes from one call to the next.
class ObjectShapes {
 public:
  // Of those in use that have one.
  std::vector<ObjectShape> of(Run& run);

 private:
  struct Known {
    std::vector<Value> values;
    std::shared_ptr<const Mesh> mesh;
    Box bounds;
  };
  std::map<std::string, Known> known_;
};

}  // namespace dynascope
