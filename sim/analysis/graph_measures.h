// Measures of a graph on the host, by Boost.Graph. Weights and capacities are given for each edge, and are positive.
#pragma once

#include <limits>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope::analysis {

constexpr double kUnreachable = std::numeric_limits<double>::infinity();

struct Graph {
  int nodes = 0;
  std::vector<Segment> edges;
};

// From the nearest source, by Dijkstra's method. If `is_directed`, an edge leads only away from its first node.
std::vector<double> shortest_paths(const Graph& graph, const std::vector<double>& weights,
                                   const std::vector<int>& sources, bool is_directed = false);

// How many pairs of nodes have their shortest path through each node and edge. Equal paths share their pair.
struct Betweenness {
  std::vector<double> of_nodes;
  std::vector<double> of_edges;
};

// After Brandes (2001). With more nodes than `max_sources`, it is estimated from that many (Brandes and Pich 2007).
Betweenness betweenness(const Graph& graph, const std::vector<double>& weights, int max_sources);

// The least capacity whose loss parts the sinks from the sources. Of equal cuts, it is the one nearest the sources.
struct Cut {
  double capacity = 0;
  std::vector<int> edges;
};

// By Boykov and Kolmogorov's method. A node that is both counts as a source.
Cut minimum_cut(const Graph& graph, const std::vector<double>& capacities, const std::vector<int>& sources,
                const std::vector<int>& sinks);

// A graph with each chain of edges as one.
struct Contraction {
  Graph graph;
  std::vector<int> node_of;  // for each original node; -1 if it is within a chain
  std::vector<int> edge_of;  // for each original edge; -1 if it is in a bare ring
};

// Keeps the ends, the junctions and the nodes in `kept`.
Contraction contract(const Graph& graph, const std::vector<int>& kept = {});

}  // namespace dynascope::analysis
