// The objects as they stand, for drawing and export.
#pragma once

#include "sim/models/fluid/object_set.h"

namespace dynascope::fluid {

class PlacedMeshes {
 public:
  PlacedMeshes(Executor& executor, const ObjectSet& objects) : objects_(objects), points_(executor), lines_(executor) {}

  [[nodiscard]] std::vector<PlacedMesh> meshes(bool with_vessels) const;
  // The vessels as lines, which leave the inside in view.
  SurfaceView vessel_outlines();
  [[nodiscard]] std::vector<Share> outline_shares() const;
  // As Simulation has it.
  [[nodiscard]] std::shared_ptr<const Mesh> mesh_of(const Object& object) const;
  // Upstream of the first wall. None without a wall or a wind.
  [[nodiscard]] std::vector<Arrow> wind_arrow(const Scales& scales) const;

 private:
  const ObjectSet& objects_;
  std::vector<std::vector<Double3>> outlines_;  // of each body, in pairs of ends
  Buffer<Double3> points_;
  Buffer<Segment> lines_;
};

}  // namespace dynascope::fluid
