#include "kernels/vasculature/blood_kernels.h"

namespace dynascope::vasculature {

Blood::Blood(Network& network)
    : network_(network),
      kirchhoff_(network.executor),
      downstream_(network.executor),
      resistances_(network.executor),
      pressures_(network.executor),
      is_boundary_(network.executor) {}

float Blood::update(const BloodParameters& params) {
  Executor& executor = network_.executor;
  const Vessels vessels = network_.view();
  const Index nodes = network_.nodes.count;
  const Index tubes = network_.tubes.count;
  const graph::Circuit circuit{resistances_.resize(tubes), is_boundary_.resize(nodes), pressures_.resize(nodes),
                               network_.flows()};
  for_each(executor, tubes, FindResistances{vessels.tubes, params, resistances_.data(), circuit.flows});
  for_each(executor, nodes, InitialisePressures{vessels, circuit.pressures, is_boundary_.data()});
  balance_ = kirchhoff_.solve(network_.chains(), circuit, params.tolerance);
  for_each(executor, nodes, StorePressures{circuit.pressures, vessels.nodes});
  for_each(executor, tubes, StoreFlows{circuit.flows, circuit.resistances, vessels.tubes});
  downstream_.sweep(network_.chains(), circuit.flows, RedCellTransport{vessels, params});
  return reduce(executor, tubes, RelaxHaematocrits{vessels.tubes}).value;
}

}  // namespace dynascope::vasculature
