// Graphs for validate and bench.
#pragma once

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

}  // namespace dynascope::analysis
