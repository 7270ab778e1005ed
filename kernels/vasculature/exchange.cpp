#include "kernels/vasculature/exchange_kernels.h"

namespace dynascope::vasculature {

Exchange::Exchange(Network& network, Tissue& tissue)
    : network_(network), tissue_(tissue), downstream_(network.executor), states_(network.executor) {}

void Exchange::prepare(const SoluteParameters& params) {
  const Index tubes = network_.tubes.count;
  for_each(network_.executor, tubes,
           FindWallConductances{{network_.view(), tissue_.grid, params, states_.resize(tubes)}});
}

void Exchange::update(const SoluteParameters& params, float scale) {
  Executor& executor = network_.executor;
  const Walls walls{network_.view(), tissue_.grid, params, states_.data()};
  if (params.is_carried) {
    for_each(executor, states_.count, SampleTissueLevels{walls, tissue_.solutes.at(params.solute).data()});
    downstream_.sweep(network_.chains(), network_.flows(), SoluteTransport{walls});
  }
  executor.fill(tissue_.wall_sums(), 0, tissue_.size() * sizeof(WallSums));
  for_each(executor, states_.count, AddWallSources{walls, scale, tissue_.wall_sums()});
}

double Exchange::net_wall_flux() const {
  return reduce(network_.executor, states_.count, SumAtOpenEnds{network_.view(), states_.data()}).value;
}

}  // namespace dynascope::vasculature
