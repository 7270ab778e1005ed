// The pores that join two opposite ends of a sample. The lattice's flow runs along x, so that axis is swapped with
// theirs.
#pragma once

#include "sim/models/fluid/pore_sample.h"

namespace dynascope::fluid {

struct PoreSpace {
  // Throws InputError if nothing would resist the flow.
  PoreSpace(const PoreSample& sample, int axis);

  Int3 cells;
  // In PoreLattice's numbering. Pores that are not connected to both ends count as solid.
  std::vector<int> numbers;
  Index open_cells = 0;
  double hydraulic_radius = 1;  // the open ones' volume over their surface, in cells
};

}  // namespace dynascope::fluid
