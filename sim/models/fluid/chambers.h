// Which openings the fluid connects.
#pragma once

#include "kernels/fluid/links.h"

namespace dynascope::fluid {

// For each list of cells, the index of the first list that has a cell in the same body of fluid. The voxels are
// on the host.
std::vector<int> chambers_of(const LatticeGrid& grid, const Voxels& voxels,
                             const std::vector<std::vector<Int3>>& cells);

}  // namespace dynascope::fluid
