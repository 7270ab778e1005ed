// The container that some settings describe: its walls, the domain round it, and where grains go in.
#pragma once

#include "kernels/mesh/rigid_motion.h"
#include "sim/engine/simulation.h"
#include "sim/models/granular/vessel.h"

namespace dynascope::granular {

// The stock objects that take a container's meshes, unless they have their own.
constexpr std::array<const char*, 3> kWallNames = {"wall", "gate", "floor"};

struct FeedRegion {
  Box box;
  int cylinder_axis = -1;  // the region is the box's inscribed cylinder along this axis; -1 for the whole box
};

struct Container {
  std::string kind;  // empty for a mesh
  bool has_outlet;
  std::vector<Mesh> walls;  // as kWallNames, or none
  RotationAxis axis;
  Box domain;
  Int3 is_periodic;
  double volume;     // that grains may fill
  FeedRegion start;  // filled before the first step
  FeedRegion inlet;
  VesselInterior interior;
  Double3 mesh_size;
  std::vector<std::string> warnings;
};

// Welds a mesh and drops its degenerate triangles.
Mesh as_wall(Mesh mesh);

// Throws InputError if its sizes contradict each other.
Container builtin_container(const Settings& settings);
Container mesh_container(Mesh mesh, const Settings& settings);

}  // namespace dynascope::granular
