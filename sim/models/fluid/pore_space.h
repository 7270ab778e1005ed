// A porous sample as voxels: from a scan, or made of grains.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::fluid {

struct PoreSpace {
  Int3 cells;
  double spacing;
  bool has_walls;
  bool has_size = true;    // or else lengths are in voxels, and the spacing is 1
  std::string pore_phase;  // which voxels of a scan were taken as pore
  // In PoreLattice's numbering. Pores that are not connected to both ends count as solid.
  std::vector<int> numbers;
  Index open_cells = 0;
  double porosity = 0;          // with the closed pores
  double hydraulic_radius = 0;  // the open ones' volume over their surface, in cells
  std::vector<std::string> warnings;
};

// Throws InputError.
PoreSpace pore_space_of(const Setup& setup);

}  // namespace dynascope::fluid
