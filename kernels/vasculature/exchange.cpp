#include <algorithm>

#include "kernels/vasculature/exchange_kernels.h"

namespace dynascope::vasculature {

Exchange::Exchange(Network& network, Tissue& tissue)
    : network_(network), tissue_(tissue), downstream_(network.executor), states_(network.executor) {}

void Exchange::prepare(const SoluteParameters& params) {
  const Index tubes = network_.tubes.count;
  for_each(network_.executor, tubes,
           FindWallConductances{{network_.view(), tissue_.grid, params, states_.resize(tubes)}});
}

void Exchange::advect(const SoluteParameters& params) {
  if (!params.is_carried) return;
  const Walls walls{network_.view(), tissue_.grid, params, states_.data()};
  const Buffer<float>& levels = params.drug == kNone ? tissue_.oxygen : tissue_.drugs.at(params.drug);
  for_each(network_.executor, states_.count, SampleTissueLevels{walls, levels.data()});
  downstream_.sweep(network_.chains(), network_.flows(), SoluteTransport{walls});
}

std::vector<float> Exchange::levels_in_blood(const SoluteParameters& params) {
  std::vector<float> levels(network_.tubes.count, params.inlet);
  if (!params.is_carried || levels.empty()) return levels;
  prepare(params);
  advect(params);
  // Nothing of a drug is bound, so its content is its level.
  std::ranges::transform(states_.to_host(), levels.begin(), [](const TubeTransport& tube) {
    return static_cast<float>((tube.entering + tube.leaving) / 2);
  });
  return levels;
}

void Exchange::update(const SoluteParameters& params, float scale) {
  Executor& executor = network_.executor;
  const Walls walls{network_.view(), tissue_.grid, params, states_.data()};
  advect(params);
  executor.fill(tissue_.wall_sums(), 0, tissue_.size() * sizeof(WallSums));
  for_each(executor, states_.count, AddWallSources{walls, scale, tissue_.wall_sums()});
}

double Exchange::net_wall_flux() const {
  return reduce(network_.executor, states_.count, SumAtOpenEnds{network_.view(), states_.data()}).value;
}

}  // namespace dynascope::vasculature
