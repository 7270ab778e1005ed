// Graphs for validate and bench.
#pragma once

#include <boost/pending/disjoint_sets.hpp>

#include "kernels/core/random.h"
#include "sim/analysis/graph_measures.h"

namespace dynascope::analysis {

// Each edge joins two different nodes, picked uniformly.
inline Graph random_graph(int nodes, int edges, std::uint64_t seed) {
  Graph graph{nodes, std::vector<Segment>(edges)};
#pragma omp parallel for if (edges > 100'000)
  for (int i = 0; i < edges; ++i) {
    const RandomWords random = draw(seed, Stream::RandomEdge, 0, i);
    const auto from = static_cast<int>(random.precise(0) * nodes);
    graph.edges[i] = {from, (from + 1 + static_cast<int>(random.precise(1) * (nodes - 1))) % nodes};
  }
  return graph;
}

// By Boost, on one core. Each node's label is the lowest node of its component.
inline std::vector<int> components_by_boost(const Graph& graph) {
  boost::disjoint_sets_with_storage<> sets(graph.nodes);
  for (const Segment& edge : graph.edges) sets.union_set(edge.from, edge.to);
  std::vector<int> lowest(graph.nodes, -1);
  std::vector<int> labels(graph.nodes);
  for (int node = 0; node < graph.nodes; ++node) {
    int& label = lowest[sets.find_set(node)];
    labels[node] = label = label < 0 ? node : label;
  }
  return labels;
}

}  // namespace dynascope::analysis
