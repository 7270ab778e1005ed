// The inside of a mesh that is a closed vessel.
#pragma once

#include <vector>

#include "kernels/granular/feed_kernels.h"
#include "sim/base/mesh.h"

namespace dynascope::granular {

struct VesselRoom {
  Room grid;
  std::vector<std::uint8_t> is_inside;  // empty if it is no vessel

  // Of the inside's cells above a height.
  [[nodiscard]] Box bounds(double bottom = -HUGE_VAL) const;
};

// The cavity of a vessel with thick walls, or else the largest space that the mesh encloses. Unless `is_known`, there
// is none where that looks like the solid of an open container.
VesselRoom vessel_room(const Mesh& mesh, bool is_known);

}  // namespace dynascope::granular
