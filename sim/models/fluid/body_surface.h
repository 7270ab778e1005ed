// The body's surface, refined to the grid's resolution, with the pressure and y+ on it.
#pragma once

#include "kernels/fluid/lattice.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class BodySurface {
 public:
  BodySurface(Executor& executor, const Body& body, double spacing);

  // `pose` is in cells.
  SurfaceView surface(const Lattice& lattice, const Pose& pose, const Scales& scales);

 private:
  Buffer<Double3> vertices_;  // in cells
  Buffer<Float3> normals_;
  Buffer<Int3> triangles_;
  Buffer<Double3> points_;
  Buffer<float> columns_;
};

}  // namespace dynascope::fluid
