// The same measures by Boost.Graph, for validate and bench to compare with.
#pragma once

#include "sim/analysis/graph_measures.h"

namespace dynascope::analysis::by_boost {

// Each node's label is the lowest node of its component.
std::vector<int> components(const Graph& graph);
std::vector<double> shortest_paths(const Graph& graph, const std::vector<double>& weights, int source);
Betweenness betweenness(const Graph& graph, const std::vector<double>& weights);
double maximum_flow(const Graph& graph, const std::vector<double>& capacities, int source, int sink);

}  // namespace dynascope::analysis::by_boost
