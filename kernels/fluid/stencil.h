// The D3Q19 and D2Q9 velocity sets. Everything in this folder is in lattice units.
#pragma once

#include "kernels/mesh/directions.h"

namespace dynascope::fluid {

using mesh::backward;
using mesh::component_of;
using mesh::direction_along;
using mesh::direction_bit;
using mesh::direction_of;
using mesh::directions_in;
using mesh::directions_towards;
using mesh::edges_in;
using mesh::forward;
using mesh::has_direction;
using mesh::kDirections;
using mesh::kDirectionsIn;
using mesh::kEdges;
using mesh::kEdgesIn;
using mesh::moving_directions;
using mesh::opposite;
using mesh::velocity_of;

HOST_DEVICE constexpr float weight_of(int direction, int dimensions) {
  if (direction == 0) return dimensions == 2 ? 4.0F / 9 : 1.0F / 3;
  if (direction > 4 && direction != 9 && direction != 10) return 1.0F / 36;
  return dimensions == 2 ? 1.0F / 9 : 1.0F / 18;
}

}  // namespace dynascope::fluid
