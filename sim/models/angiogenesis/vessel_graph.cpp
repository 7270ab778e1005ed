#include "sim/models/angiogenesis/vessel_graph.h"

#include <functional>

#include "kernels/vasculature/output_kernels.h"
#include "sim/engine/simulation.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;
using enum Quantity::Kind;

// Betweenness is exact up to this many junctions and ends, and estimated beyond.
constexpr int kMaxSources = 500;

Quantity on_lines(Quantity quantity) {
  quantity.on = Quantity::On::Lines;
  return quantity;
}

void blank_unreached(std::vector<double>& values) { std::ranges::replace(values, analysis::kUnreachable, kUndefined); }

}  // namespace

VesselGraph::VesselGraph(const CoupledSolver& living)
    : nodes_(living.network.nodes.to_host()),
      tubes_(living.network.tubes.to_host()),
      components_(downloaded(living.network.executor, living.network.view().components, living.network.nodes.count)),
      graph_{static_cast<int>(nodes_.size())} {
  for (const Tube& tube : tubes_) graph_.edges.push_back(tube.ends);
  if (!living.params.blood) stale_ = {"pressure", "transit_time", "flow", "haematocrit", "shear"};
  if (!living.params.oxygen) stale_.emplace_back("oxygen");
  find_sources_and_targets(living);
  find_paths();
  find_cut();
  // Components are numbered from 0, in the order of their first nodes.
  for (int node = 0, count = 0; node < graph_.nodes; ++node)
    components_[node] = components_[node] == node ? count++ : components_[components_[node]];
}

void VesselGraph::find_sources_and_targets(const CoupledSolver& living) {
  const Network& network = living.network;
  const Buffer<float> samples(network.executor, network.nodes.count);
  for_each(network.executor, samples.size(),
           SampleAtNodes{network.nodes.data(), living.tissue.grid, living.tissue.tumour.data(), samples.data()});
  const std::vector<float> tumour_shares = samples.to_host();
  const std::vector<Pellet>& pellets = living.params.pellets;
  const bool has_goal = living.has_tumour || !pellets.empty();
  std::vector<double> outflows(nodes_.size());
  std::vector<bool> is_parent(nodes_.size());
  for (const Tube& tube : tubes_) {
    outflows[tube.ends.from] += tube.flow;
    outflows[tube.ends.to] -= tube.flow;
    if (tube.is_fixed != 0) is_parent[tube.ends.from] = is_parent[tube.ends.to] = true;
  }
  for (int node = 0; node < graph_.nodes; ++node) {
    const bool is_open = nodes_[node].is_boundary != 0;
    if (has_goal && is_parent[node]) sources_.push_back(node);
    if (is_open && outflows[node] > 0) inlets_.push_back(node);
    const bool is_at_pellet = std::ranges::any_of(pellets, [&](const Pellet& pellet) {
      return length(nodes_[node].position - pellet.centre) < pellet.radius + 2 * kTipSegmentLength;
    });
    if (has_goal ? tumour_shares[node] >= 0.5F || is_at_pellet : is_open && outflows[node] < 0)
      targets_.push_back(node);
  }
  if (sources_.empty()) sources_ = inlets_;
}

void VesselGraph::find_paths() {
  std::vector<double> lengths;
  analysis::Graph streams{graph_.nodes};
  std::vector<double> times;
  for (const Tube& tube : tubes_) {
    lengths.push_back(tube.length);
    if (tube.flow == 0) continue;
    streams.edges.push_back(tube.flow > 0 ? tube.ends : Segment{tube.ends.to, tube.ends.from});
    times.push_back(M_PI * tube.radius * tube.radius * tube.length / std::abs(tube.flow));
  }
  path_lengths_ = analysis::shortest_paths(graph_, lengths, sources_);
  transit_times_ = analysis::shortest_paths(streams, times, sources_, true);
  blank_unreached(path_lengths_);
  blank_unreached(transit_times_);
}

// Each branch counts as one vessel.
void VesselGraph::find_cut() {
  std::vector<int> terminals = sources_;
  terminals.insert(terminals.end(), targets_.begin(), targets_.end());
  const analysis::Contraction branches = analysis::contract(graph_, terminals);
  const auto renumbered = [&](std::vector<int> nodes) {
    for (int& node : nodes) node = branches.node_of[node];
    return nodes;
  };
  const analysis::Cut cut = analysis::minimum_cut(branches.graph, std::vector(branches.graph.edges.size(), 1.0),
                                                  renumbered(sources_), renumbered(targets_));
  cut_size_ = cut.capacity;
  for (const int branch : branches.edge_of) is_cut_.push_back(std::ranges::binary_search(cut.edges, branch));
}

double VesselGraph::min_at_targets(const std::vector<double>& values) const {
  double least = kUndefined;
  for (const int node : targets_) least = std::fmin(least, values[node]);
  return least;
}

const VesselGraph::Ranking& VesselGraph::betweenness() {
  if (betweenness_) return *betweenness_;
  const analysis::Contraction branches = analysis::contract(graph_);
  std::vector<double> lengths(branches.graph.edges.size());
  for (std::size_t i = 0; i < tubes_.size(); ++i) {
    if (branches.edge_of[i] >= 0) lengths[branches.edge_of[i]] += tubes_[i].length;
  }
  const analysis::Betweenness counts = analysis::betweenness(branches.graph, lengths, kMaxSources);
  const double pairs = std::max(branches.graph.nodes * (branches.graph.nodes - 1.0) / 2, 1.0);
  Ranking shares{{std::vector<double>(nodes_.size()), std::vector<double>(tubes_.size())}, branches.edge_of};
  for (std::size_t i = 0; i < tubes_.size(); ++i) {
    if (branches.edge_of[i] < 0) continue;
    shares.of_edges[i] = counts.of_edges[branches.edge_of[i]] / pairs;
    for (const int node : {tubes_[i].ends.from, tubes_[i].ends.to})
      shares.of_nodes[node] =
          branches.node_of[node] < 0 ? shares.of_edges[i] : counts.of_nodes[branches.node_of[node]] / pairs;
  }
  return betweenness_.emplace(std::move(shares));
}

std::vector<Quantity> VesselGraph::measures() {
  return {{"path_length", "Path from the source", "µm"},
          {.name = "transit_time", .label = "Transit time", .unit = "s", .is_logarithmic = true},
          {.name = "betweenness", .label = "Betweenness", .is_logarithmic = true},
          {"in_minimum_cut", "In the minimum cut"},
          {"component", "Component"}};
}

std::vector<float> VesselGraph::at_ends(const std::string& measure) {
  std::function<double(std::size_t, int)> value = [&](std::size_t /*tube*/, int node) { return components_[node]; };
  if (measure == "path_length") value = [&](std::size_t /*tube*/, int node) { return path_lengths_[node]; };
  if (measure == "transit_time")
    value = [&](std::size_t tube, int node) { return tubes_[tube].flow != 0 ? transit_times_[node] : kUndefined; };
  if (measure == "betweenness") value = [&](std::size_t tube, int /*node*/) { return betweenness().of_edges[tube]; };
  if (measure == "in_minimum_cut") value = [&](std::size_t tube, int /*node*/) { return is_cut_[tube] ? 1 : 0; };
  std::vector<float> values;
  for (std::size_t i = 0; i < tubes_.size(); ++i) {
    for (const int node : {tubes_[i].ends.from, tubes_[i].ends.to})
      values.push_back(static_cast<float>(value(i, node)));
  }
  return values;
}

std::vector<Quantity> VesselGraph::exported(const std::vector<std::string>& drugs) {
  std::vector<Quantity> all = {{"id", "Node", "", Category},
                               {"pressure", "Pressure", "mmHg"},
                               {"boundary_pressure", "Boundary pressure", "mmHg"},
                               {"component", "Component", "", Category},
                               {"path_length", "Path from the source", "µm"},
                               {"transit_time", "Transit time", "s"},
                               {"node_betweenness", "Betweenness"},
                               on_lines({"segment", "Segment", "", Category}),
                               on_lines({"from", "From", "", Category}),
                               on_lines({"to", "To", "", Category}),
                               on_lines({"given_as", "Given as", "", Category}),
                               on_lines({"branch", "Branch", "", Category}),
                               on_lines({"in_minimum_cut", "In the minimum cut", "", Category}),
                               on_lines({"radius", "Radius", "µm"}),
                               on_lines({"length", "Length", "µm"}),
                               on_lines({"flow", "Flow", "nL/min", Signed}),
                               on_lines({"haematocrit", "Haematocrit"}),
                               on_lines({"shear", "Wall shear stress", "Pa"}),
                               on_lines({"age", "Age", "days"}),
                               on_lines({"oxygen", "Oxygen", "mmHg"}),
                               on_lines({"betweenness", "Betweenness"})};
  for (const std::string& drug : drugs) all.insert(all.end() - 1, on_lines({drug, "Drug: " + drug, "mg/L"}));
  return all;
}

Features VesselGraph::features(CoupledSolver& solver, Double3 origin, double now) {
  Features features{3, {}, graph_.edges};
  for (const Quantity& quantity : exported(solver.drugs)) {
    (quantity.on == Quantity::On::Lines ? features.segment_columns : features.point_columns)
        .push_back({quantity.name, quantity.kind == Category});
  }
  const auto add_row = [](std::vector<Column>& columns, auto... values) {
    auto column = columns.begin();
    ((column++)->values.push_back(static_cast<double>(values)), ...);
  };
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    features.points.push_back(origin + node.position.as<double>());
    add_row(features.point_columns, node.id, node.pressure, node.is_boundary != 0 ? node.pressure : kUndefined,
            components_[i], path_lengths_[i], transit_times_[i], betweenness().of_nodes[i]);
  }
  for (std::size_t i = 0; i < tubes_.size(); ++i) {
    const Tube& tube = tubes_[i];
    add_row(features.segment_columns, tube.id, nodes_[tube.ends.from].id, nodes_[tube.ends.to].id, tube.source,
            betweenness().branch_of[i], bool{is_cut_[i]}, tube.radius, tube.length, tube.flow * kNanolitresPerMinute,
            tube.haematocrit, tube.shear, std::max(now - tube.born, 0.0), tube.oxygen);
    features.segment_columns.back().values.push_back(betweenness().of_edges[i]);
  }
  const std::vector<std::string>& drugs = solver.drugs;
  for (std::size_t drug = 0; drug < drugs.size(); ++drug) {
    const std::vector<float> levels = solver.levels_in_vessels(drug);
    std::ranges::find(features.segment_columns, drugs[drug], &Column::name)
        ->values.assign(levels.begin(), levels.end());
  }
  for (std::vector<Column>* columns : {&features.point_columns, &features.segment_columns}) {
    for (Column& column : *columns) {
      if (std::ranges::count(stale_, column.name) > 0) std::ranges::fill(column.values, kUndefined);
    }
  }
  return features;
}

}  // namespace dynascope::angiogenesis
