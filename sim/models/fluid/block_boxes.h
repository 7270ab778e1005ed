// Turns the regions that are wanted at each level into properly nested blocks.
#pragma once

#include <vector>

#include "kernels/fluid/blocks.h"
#include "sim/models/fluid/domain.h"

namespace dynascope::fluid {

struct WantedRegion {
  Box box;
  int level;
};

// The root is first, and parents come before their children. A region is cut short at the outlet, which only the root
// has. `root` has one level.
std::vector<BlockPlan> nested_blocks(const Domain& root, const std::vector<WantedRegion>& regions);

}  // namespace dynascope::fluid
