// The container that some settings describe: its walls, the domain round it, and where grains go in.
#pragma once

#include "kernels/granular/wall_set.h"
#include "sim/engine/simulation.h"
#include "sim/models/granular/vessel.h"

namespace dynascope::granular {

// The walls, in order.
constexpr std::array<const char*, 3> kWallNames = {"wall", "gate", "floor"};

struct Region {
  Box box;
  int cylinder_axis = -1;  // the region is the box's inscribed cylinder along this axis; -1 for the whole box
};

struct Container {
  std::string kind;  // empty for a mesh
  bool has_outlet;
  std::vector<WallMesh> walls;
  Box domain;
  Int3 is_periodic;
  double volume;  // that grains may fill
  Region start;   // filled before the first step
  Region inlet;
  VesselInterior interior;
  Double3 mesh_size;
  std::vector<std::string> warnings;
};

// Throws InputError if its sizes contradict each other.
Container builtin_container(const Settings& settings);
Container mesh_container(Mesh mesh, const Settings& settings);

}  // namespace dynascope::granular
