#include "kernels/vasculature/remodelling_kernels.h"

namespace dynascope::vasculature {

Remodelling::Remodelling(Network& network, Tissue& tissue)
    : network_(network),
      tissue_(tissue),
      collector_(network.executor),
      kept_tubes_(network.executor),
      kept_nodes_(network.executor),
      new_numbers_(network.executor),
      moved_nodes_(network.executor) {}

void Remodelling::advance(const RemodellingParameters& params, float days) {
  for_each(network_.executor, network_.tubes.count,
           RemodelTubes{network_.view(), tissue_.grid, tissue_.growth_factor.data(), params, days});
}

bool Remodelling::remove_regressed() {
  int* marks = new_numbers_.cleared(network_.nodes.count);
  collector_.collect(network_.tubes.count, EmitKeptTubes{network_.tubes.data(), marks}, kept_tubes_);
  if (kept_tubes_.count == network_.tubes.count) return false;
  collector_.collect(network_.nodes.count, EmitUsedNodes{marks}, kept_nodes_);
  for_each(network_.executor, kept_nodes_.count,
           MoveNodes{kept_nodes_.data(), network_.nodes.data(), moved_nodes_.resize(kept_nodes_.count), marks});
  for_each(network_.executor, kept_tubes_.count, RenumberEnds{marks, kept_tubes_.data()});
  std::swap(network_.tubes, kept_tubes_);
  std::swap(network_.nodes, moved_nodes_);
  return true;
}

}  // namespace dynascope::vasculature
