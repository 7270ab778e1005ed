// The links from a cell to its 18 face and edge neighbours, numbered as the D3Q19 velocities. The first nine
// directions are those of a 2D grid (D2Q9).
#pragma once

#include "kernels/core/vec.h"

namespace dynascope::mesh {

// Direction 0 is the cell itself; directions 2k + 1 and 2k + 2 are opposite, along edge k. The edges are x, y, x + y, x
// - y, z, x + z, x - z, y + z and y - z.
constexpr int kDirections = 19;
constexpr int kEdges = 9;

HOST_DEVICE constexpr int edges_in(int dimensions) { return dimensions == 2 ? 4 : kEdges; }
HOST_DEVICE constexpr int directions_in(int dimensions) { return 2 * edges_in(dimensions) + 1; }
template <int Dimensions>
constexpr int kEdgesIn = edges_in(Dimensions);
template <int Dimensions>
constexpr int kDirectionsIn = directions_in(Dimensions);

HOST_DEVICE constexpr int forward(int edge) { return 2 * edge + 1; }
HOST_DEVICE constexpr int backward(int edge) { return 2 * edge + 2; }
HOST_DEVICE constexpr int opposite(int direction) { return direction == 0 ? 0 : ((direction - 1) ^ 1) + 1; }
HOST_DEVICE constexpr int direction_along(int axis, int sign) { return (axis == 2 ? 9 : 2 * axis + 1) + (sign < 0); }

// Sets of directions have a bit for each.
HOST_DEVICE constexpr std::uint32_t direction_bit(int direction) { return 1U << static_cast<unsigned>(direction); }
HOST_DEVICE constexpr bool has_direction(std::uint32_t set, int direction) {
  return (set & direction_bit(direction)) != 0;
}
HOST_DEVICE constexpr std::uint32_t moving_directions(int dimensions) {
  return direction_bit(directions_in(dimensions)) - 2;
}
HOST_DEVICE constexpr std::uint32_t directions_towards(int axis, int sign) {
  if (axis == 0) return sign > 0 ? 0b000'0010'1000'1010'0010 : 0b000'0101'0001'0100'0100;
  if (axis == 1) return sign > 0 ? 0b010'1000'0001'0010'1000 : 0b101'0000'0000'1101'0000;
  return sign > 0 ? 0b100'1100'1010'0000'0000 : 0b011'0011'0100'0000'0000;
}

HOST_DEVICE constexpr int component_of(int direction, int axis) {
  return static_cast<int>(has_direction(directions_towards(axis, 1), direction)) -
         static_cast<int>(has_direction(directions_towards(axis, -1), direction));
}
HOST_DEVICE constexpr Int3 velocity_of(int direction) {
  return {component_of(direction, 0), component_of(direction, 1), component_of(direction, 2)};
}
HOST_DEVICE constexpr int direction_of(Int3 velocity) {
  int direction = kDirections - 1;
  while (direction > 0 && !(velocity_of(direction) == velocity)) --direction;
  return direction;
}

}  // namespace dynascope::mesh
