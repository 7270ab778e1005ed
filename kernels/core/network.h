// The parts of a network of tubes, as solvers hand them to drawing and export.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope {

struct Ball {
  Float3 centre;
  float radius;
};

struct Segment {
  int from;
  int to;
};

}  // namespace dynascope
