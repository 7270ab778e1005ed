// The objects' surfaces, refined to the grid's resolution, with the pressure and y+ on them.
#pragma once

#include "sim/models/fluid/object_set.h"

namespace dynascope::fluid {

class BodySurface {
 public:
  BodySurface(Executor& executor, const ObjectSet& objects, double spacing);

  SurfaceView surface(const RefinedLattice& lattice, const Scales& scales, double gauge);
  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }

 private:
  const ObjectSet& objects_;
  std::vector<Index> first_vertices_{0};  // of each body, and then their number
  std::vector<Share> shares_;
  Buffer<Double3> vertices_;  // in cells
  Buffer<Float3> normals_;    // into the fluid
  Buffer<Int3> triangles_;
  Buffer<Double3> points_;
  Buffer<float> columns_;
  Buffer<WallLaw::Line> law_;
};

}  // namespace dynascope::fluid
