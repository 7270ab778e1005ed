#include "sim/analysis/boost_peer.h"

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/betweenness_centrality.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/edmonds_karp_max_flow.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace dynascope::analysis::by_boost {
namespace {

using namespace boost;

using Weighted =
    adjacency_list<vecS, vecS, undirectedS, no_property, property<edge_weight_t, double, property<edge_index_t, int>>>;

Weighted weighted(const Graph& graph, const std::vector<double>& weights) {
  Weighted result(graph.nodes);
  for (int i = 0; i < std::ssize(graph.edges); ++i)
    add_edge(graph.edges[i].from, graph.edges[i].to, {weights[i], i}, result);
  return result;
}

}  // namespace

std::vector<int> components(const Graph& graph) {
  std::vector<int> ranks(graph.nodes);
  std::vector<int> parents(graph.nodes);
  disjoint_sets<int*, int*> sets(ranks.data(), parents.data());
  for (int node = 0; node < graph.nodes; ++node) sets.make_set(node);
  for (const Segment& edge : graph.edges) sets.union_set(edge.from, edge.to);
  std::vector<int> lowest(graph.nodes, -1);
  std::vector<int> labels(graph.nodes);
  for (int node = 0; node < graph.nodes; ++node) {
    int& label = lowest[sets.find_set(node)];
    labels[node] = label = label < 0 ? node : label;
  }
  return labels;
}

std::vector<double> shortest_paths(const Graph& graph, const std::vector<double>& weights, int source) {
  std::vector<double> distances(graph.nodes);
  dijkstra_shortest_paths(weighted(graph, weights), source, distance_map(distances.data()).distance_inf(kUnreachable));
  return distances;
}

Betweenness betweenness(const Graph& graph, const std::vector<double>& weights) {
  const Weighted g = weighted(graph, weights);
  Betweenness result{std::vector<double>(graph.nodes), std::vector<double>(graph.edges.size())};
  brandes_betweenness_centrality(
      g, centrality_map(make_iterator_property_map(result.of_nodes.begin(), get(vertex_index, g)))
             .edge_centrality_map(make_iterator_property_map(result.of_edges.begin(), get(edge_index, g)))
             .weight_map(get(edge_weight, g)));
  return result;
}

double maximum_flow(const Graph& graph, const std::vector<double>& capacities, int source, int sink) {
  using Arc = adjacency_list_traits<vecS, vecS, directedS>::edge_descriptor;
  adjacency_list<
      vecS, vecS, directedS, no_property,
      property<edge_capacity_t, double, property<edge_residual_capacity_t, double, property<edge_reverse_t, Arc>>>>
      g(graph.nodes);
  const auto add_arc = [&](int from, int to, double capacity) {
    const Arc forward = add_edge(from, to, capacity, g).first;
    const Arc back = add_edge(to, from, 0.0, g).first;
    put(edge_reverse, g, forward, back);
    put(edge_reverse, g, back, forward);
  };
  for (std::size_t i = 0; i < graph.edges.size(); ++i) {
    add_arc(graph.edges[i].from, graph.edges[i].to, capacities[i]);
    add_arc(graph.edges[i].to, graph.edges[i].from, capacities[i]);
  }
  return edmonds_karp_max_flow(g, source, sink);
}

}  // namespace dynascope::analysis::by_boost
