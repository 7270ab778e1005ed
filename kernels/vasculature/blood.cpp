#include "kernels/vasculature/blood_kernels.h"

namespace dynascope::vasculature {

Blood::Blood(Network& network)
    : network_(network),
      kirchhoff_(network.executor),
      downstream_(network.executor),
      resistances_(network.executor),
      pressures_(network.executor),
      is_held_(network.executor) {}

float Blood::update(const BloodLaw& law) {
  Executor& executor = network_.executor;
  const Vessels vessels = network_.view();
  const Index nodes = network_.nodes.count;
  const Index tubes = network_.tubes.count;
  const graph::Circuit circuit{resistances_.resize(tubes), is_held_.resize(nodes), pressures_.resize(nodes),
                               network_.flows()};
  for_each(executor, tubes, FindResistances{vessels.tubes, law, resistances_.data(), circuit.flows});
  for_each(executor, nodes, GuessPressures{vessels, circuit.pressures, is_held_.data()});
  balance_ = kirchhoff_.solve(network_.chains(), circuit, law.tolerance);
  for_each(executor, nodes, KeepPressures{circuit.pressures, vessels.nodes});
  for_each(executor, tubes, KeepFlows{circuit.flows, circuit.resistances, vessels.tubes});
  downstream_.sweep(network_.chains(), circuit.flows, RedCells{vessels, law});
  return reduce(executor, tubes, FollowHaematocrits{vessels.tubes}).value;
}

}  // namespace dynascope::vasculature
