// Vessels for grains, in metres. They are centred in x and y, with the floor or the outlet at z = 0. A drum is centred
// on the origin, and lies along y.
#pragma once

#include <string>

#include "sim/base/mesh.h"

namespace dynascope {

struct ContainerShape {
  std::string kind;  // box, cylinder, hopper, slot, drum, column, table or chutes
  double width;
  double depth;
  double height;
  double outlet;      // of a hopper or a slot
  double wall_angle;  // from the vertical, in degrees
  Int3 is_periodic;   // those sides are left open

  [[nodiscard]] bool has_outlet() const { return kind == "hopper" || kind == "slot"; }
  // The height at which the sloping part ends.
  [[nodiscard]] double knee() const;
  [[nodiscard]] double floor_radius() const;
};

struct ContainerMeshes {
  Mesh sides;
  Mesh gate;
  Mesh floor;
};

// They are not welded. Throws InputError if the sizes contradict each other.
ContainerMeshes container_meshes(const ContainerShape& shape);

}  // namespace dynascope
