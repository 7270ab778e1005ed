// A porous sample as voxels: from a scan, or made of grains.
#pragma once

#include "sim/fluid/domain.h"

namespace dynascope::fluid {

struct PoreSpace {
  Domain domain;
  std::vector<float> solid;  // 0 in the pores that join both ends, and 1 elsewhere
  double porosity = 0;       // with the closed pores
  Index open_cells = 0;
  double hydraulic_radius = 0;  // their volume over their surface, in cells
  std::vector<std::string> warnings;
};

// `check_size` is called before anything large is made. Throws InputError.
PoreSpace pore_space_of(const Setup& setup, const std::function<void(const Grid&)>& check_size);

Grid porous_grid(const Settings& settings, Int3 cells);

}  // namespace dynascope::fluid
