// Solid bodies, as solvers hand them to drawing.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope {

// The plane normal . x = offset, round a body whose radius is 1.
struct Bound {
  Float3 normal;
  float offset;
};

// A ball, or what lies within some bounds.
struct Particle {
  Float3 turn_vector;  // of its orientation, a unit quaternion
  float turn_scalar;
  float radius;
  int first_bound;
  int bound_count;  // 0 for a ball
  int unused;
};

}  // namespace dynascope
