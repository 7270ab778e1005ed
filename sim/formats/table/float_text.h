// Coordinates that a text file declares as 32-bit floats.
#pragma once

#include <string_view>
#include <vector>

#include "kernels/core/vec.h"
#include "sim/base/binary.h"

namespace dynascope {

Double3 rounded_to_floats(Double3 point);

// Rounding them gives the points that the same cloud has in binary. But map coordinates are often declared so too, with
// more digits than a float holds, so nothing is rounded unless every float prints back as its text.
class FloatText {
 public:
  void note(std::string_view word, double value, const Scalar& type);
  void round(std::vector<Double3>& points) const;

 private:
  bool any_ = false;
  bool all_survive_ = true;
};

}  // namespace dynascope
