// The inside of a mesh that is a closed vessel.
#pragma once

#include <vector>

#include "kernels/granular/feed_kernels.h"
#include "sim/base/mesh.h"

namespace dynascope::granular {

struct VesselInterior {
  InteriorMask grid;
  std::vector<std::uint8_t> is_inside;  // empty if it is no vessel

  // Of the inside's cells above a height.
  [[nodiscard]] Box bounds(double bottom = -HUGE_VAL) const;
};

// The cavity of a thick-walled vessel, or else the largest space that the mesh encloses. Unless `is_known`, it is empty
// if that space looks like the solid material of an open container.
VesselInterior vessel_interior(const Mesh& mesh, bool is_known);

}  // namespace dynascope::granular
