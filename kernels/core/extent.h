// The axis-aligned bounding box of a set of points, as a reduction.
#pragma once

#include <cfloat>

#include "kernels/core/vec.h"

namespace dynascope {

struct Extent {
  Double3 low{DBL_MAX, DBL_MAX, DBL_MAX};
  Double3 high{-DBL_MAX, -DBL_MAX, -DBL_MAX};

  HOST_DEVICE void merge(const Extent& other) {
    low = lower_corner(low, other.low);
    high = upper_corner(high, other.high);
  }
};

struct FindExtent {
  using Result = Extent;
  const Double3* points;

  HOST_DEVICE void operator()(Index i, Result& result) const { result.merge({points[i], points[i]}); }
};

}  // namespace dynascope
