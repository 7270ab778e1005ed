// The objects as they stand, for drawing and export.
#pragma once

#include "sim/models/fluid/object_set.h"

namespace dynascope::fluid {

class PlacedMeshes {
 public:
  PlacedMeshes(Executor& executor, const ObjectSet& objects) : objects_(objects), points_(executor), lines_(executor) {}

  // The same pointer until an object moves.
  std::shared_ptr<const Mesh> mesh(bool with_vessels);
  // The vessels as lines, which leave the inside in view.
  SurfaceView vessel_outlines();
  // As Simulation has them.
  [[nodiscard]] std::vector<Share> shares(const std::string& output) const;
  [[nodiscard]] std::optional<Mesh> mesh_of(const Object& object) const;

 private:
  struct Placed {
    std::shared_ptr<const Mesh> mesh;
    Index revision = 0;
  };

  const ObjectSet& objects_;
  Placed all_;
  Placed walls_;
  std::vector<std::vector<Double3>> outlines_;  // of each body, in pairs of ends
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
};

}  // namespace dynascope::fluid
