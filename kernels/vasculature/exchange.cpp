#include "kernels/vasculature/exchange_kernels.h"

namespace dynascope::vasculature {

Exchange::Exchange(Network& network, Tissue& tissue)
    : network_(network), tissue_(tissue), downstream_(network.executor), passages_(network.executor) {}

void Exchange::prepare(const SoluteLaw& law) {
  const Index tubes = network_.tubes.count;
  for_each(network_.executor, tubes, MeasureWalls{{network_.view(), tissue_.grid, law, passages_.resize(tubes)}});
}

void Exchange::update(const SoluteLaw& law, float scale) {
  Executor& executor = network_.executor;
  const Walls walls{network_.view(), tissue_.grid, law, passages_.data()};
  if (law.is_carried) {
    for_each(executor, passages_.count, ReadOutside{walls, tissue_.solutes.at(law.solute).data()});
    downstream_.sweep(network_.chains(), network_.flows(), Carried{walls});
  }
  executor.fill(tissue_.wall_sums(), 0, tissue_.size() * sizeof(WallSums));
  for_each(executor, passages_.count, Deposit{walls, scale, tissue_.wall_sums()});
}

double Exchange::given_up() const {
  return reduce(network_.executor, passages_.count, SumAtOpenEnds{network_.view(), passages_.data()}).value;
}

}  // namespace dynascope::vasculature
