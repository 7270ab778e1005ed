#include "kernels/vasculature/network.h"

#include "kernels/core/error.h"
#include "kernels/graph/components.h"

namespace dynascope::vasculature {
namespace {

template <class Record>
void list_records(StateVisitor& visitor, const std::string& name, Growing<Record>& records) {
  Index count = records.count;
  visitor.value(name + "_count", count);
  if (count < 0 || count > 2 * Network::kMaxTubes) throw InputError("its count of " + name + " is damaged");
  visitor.visit({name, Element::Int32, records.resize(count), count * Index{sizeof(Record) / 4}, false});
}

}  // namespace

int NetworkBuilder::add_node(Float3 position) {
  nodes.push_back({.position = position, .id = static_cast<int>(nodes.size())});
  return nodes.back().id;
}

void NetworkBuilder::set_boundary_pressure(int node, double pressure) {
  nodes[node].pressure = pressure;
  nodes[node].is_boundary = 1;
}

Tube& NetworkBuilder::add_tube(int from, int to, float radius, int source) {
  return tubes.emplace_back(Tube{.ends = {from, to},
                                 .length = length(nodes[to].position - nodes[from].position),
                                 .radius = radius,
                                 .id = static_cast<int>(tubes.size()),
                                 .source = source});
}

Network::Network(Executor& executor, const NetworkBuilder& plan)
    : executor(executor),
      nodes(executor),
      tubes(executor),
      next_node_id(std::ssize(plan.nodes)),
      next_tube_id(std::ssize(plan.tubes)),
      ends_(executor),
      flows_(executor),
      is_boundary_(executor),
      components_(executor),
      pressure_ranges_(executor),
      chains_(executor) {
  executor.upload(nodes.resize(next_node_id), plan.nodes.data(), plan.nodes.size() * sizeof(Node));
  executor.upload(tubes.resize(next_tube_id), plan.tubes.data(), plan.tubes.size() * sizeof(Tube));
  rebuild_topology();
}

void Network::rebuild_topology() {
  for_each(executor, tubes.count, CopyOutTubes{tubes.data(), ends_.resize(tubes.count), flows_.resize(tubes.count)});
  for_each(executor, nodes.count,
           CopyOutNodes{nodes.data(), is_boundary_.resize(nodes.count), pressure_ranges_.resize(nodes.count)});
  graph::label_components(executor, nodes.count, ends_.data(), tubes.count, components_.resize(nodes.count));
  for_each(executor, nodes.count, FindPressureRanges{nodes.data(), components_.data(), pressure_ranges_.data()});
  chains_.build(nodes.count, ends_.data(), tubes.count, is_boundary_.data());
}

void Network::list_state(StateVisitor& visitor) {
  visitor.value("next_node_id", next_node_id);
  visitor.value("next_tube_id", next_tube_id);
  list_records(visitor, "nodes", nodes);
  list_records(visitor, "tubes", tubes);
  if (visitor.overwrites()) rebuild_topology();
}

}  // namespace dynascope::vasculature
