// The inside of a mesh that is a closed vessel.
#pragma once

#include <vector>

#include "kernels/granular/feed_kernels.h"
#include "sim/core/mesh.h"

namespace dynascope::granular {

struct VesselRoom {
  Room grid;
  std::vector<std::uint8_t> is_inside;  // empty if it is no vessel

  // Of the inside's cells above a height.
  [[nodiscard]] Box bounds(double bottom = -HUGE_VAL) const;
};

// The largest of the spaces that the mesh encloses, unless they are only the thickness of an open container's walls.
VesselRoom vessel_room(const Mesh& mesh);

}  // namespace dynascope::granular
