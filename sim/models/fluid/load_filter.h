// The loads on the parts of the objects, in N and N m: of the last step or, where that is noisy, of a sliding window.
//
// A moving wall gives a jolt at each cell that it passes, and rounding to 16 bits makes sound. The window spans two
// blocks of steps, whose sums stay on the device until a block ends.
#pragma once

#include "kernels/fluid/refined_lattice.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class LoadFilter {
 public:
  LoadFilter(const RefinedLattice& lattice, int parts, Index block_steps)
      : lattice_(lattice), rows_(parts + 1), block_steps_(block_steps), running_(lattice.executor()), block_(rows_) {}

  void after_step(bool is_moving);
  // Returns the block's mean.
  std::vector<Load> end_block(const Scales& scales);
  // For a change of the lattice's units.
  void drop_block();
  void clear();
  void list_state(StateVisitor& visitor);

  // For each part, and last for the drawn obstacles.
  std::vector<Load> current(const Scales& scales);

 private:
  void collect();
  // Or the last step's, if the block has no sample.
  std::vector<Load> block_mean(const Scales& scales);

  const RefinedLattice& lattice_;
  int rows_;
  Index block_steps_;
  LoadSums running_;
  std::vector<LoadSum> block_;
  double ringing_steps_ = 0;
  double steps_ = 0;
  double samples_ = 0;
  std::vector<Load> means_;  // of the last block, and then of the one before; empty while nothing is filtered
};

}  // namespace dynascope::fluid
