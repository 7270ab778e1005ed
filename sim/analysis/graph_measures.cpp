#include "sim/analysis/graph_measures.h"

#include <algorithm>
#include <numeric>

#define BOOST_ALLOW_DEPRECATED_HEADERS
// GCC misreads the optional within Boost's edge iterator.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#pragma GCC diagnostic pop

#include "kernels/core/random.h"

namespace dynascope::analysis {
namespace {

// One direction of an edge.
struct Arc {
  int edge;
  double weight;
};

using Adjacency = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Arc, boost::no_property,
                                                     unsigned, unsigned>;

Adjacency adjacency_of(const Graph& graph, const std::vector<double>& weights, bool is_directed = false) {
  std::vector<std::pair<unsigned, unsigned>> ends;
  std::vector<Arc> arcs;
  for (int edge = 0; edge < std::ssize(graph.edges); ++edge) {
    const auto [from, to] = graph.edges[edge];
    ends.emplace_back(from, to);
    if (!is_directed) ends.emplace_back(to, from);
    arcs.resize(ends.size(), {edge, weights[edge]});
  }
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), arcs.begin(),
          static_cast<unsigned>(graph.nodes)};
}

auto arcs_from(const Adjacency& arcs, unsigned node) { return boost::make_iterator_range(out_edges(node, arcs)); }

template <class T, class AnyGraph>
auto by_node(std::vector<T>& values, const AnyGraph& graph) {
  return boost::make_iterator_property_map(values.begin(), get(boost::vertex_index, graph));
}

struct Search {
  std::vector<double> distances;
  std::vector<unsigned> order;  // nearest first
};

struct RecordOrder : boost::default_dijkstra_visitor {
  std::vector<unsigned>* order;
  void examine_vertex(unsigned node, const Adjacency& /*arcs*/) const { order->push_back(node); }
};

Search dijkstra(const Adjacency& arcs, std::vector<int> sources) {
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  Search found{std::vector<double>(num_vertices(arcs))};
  std::vector<boost::default_color_type> colours(num_vertices(arcs));
  boost::dijkstra_shortest_paths(arcs, sources.begin(), sources.end(), boost::dummy_property_map(),
                                 by_node(found.distances, arcs), get(&Arc::weight, arcs),
                                 get(boost::vertex_index, arcs), std::less(), std::plus(), kUnreachable, 0.0,
                                 RecordOrder{{}, &found.order}, by_node(colours, arcs));
  return found;
}

// Boost's own betweenness starts from every node, and takes paths that differ only by rounding to be unequal.
void add_dependencies(const Adjacency& arcs, int source, Betweenness& sums) {
  Search found = dijkstra(arcs, {source});
  const auto is_shortest = [&](unsigned node, Adjacency::edge_descriptor arc) {
    const double near = found.distances[node];
    const double far = found.distances[target(arc, arcs)];
    return near < far && near + arcs[arc].weight <= far * (1 + 1e-12);
  };
  std::vector<double> paths(num_vertices(arcs));
  paths[source] = 1;
  for (const unsigned node : found.order) {
    for (const auto arc : arcs_from(arcs, node)) paths[target(arc, arcs)] += is_shortest(node, arc) ? paths[node] : 0;
  }
  std::vector<double> dependency(num_vertices(arcs));
  std::ranges::reverse(found.order);
  for (const unsigned node : found.order) {
    for (const auto arc : arcs_from(arcs, node)) {
      if (!is_shortest(node, arc) || paths[node] == 0) continue;
      const double share = paths[node] / paths[target(arc, arcs)] * (1 + dependency[target(arc, arcs)]);
      dependency[node] += share;
      sums.of_edges[arcs[arc].edge] += share;
    }
    if (std::cmp_not_equal(node, source)) sums.of_nodes[node] += dependency[node];
  }
}

struct FlowArc {
  double capacity = 0;
  double residual = 0;
  boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor reverse;
};

}  // namespace

std::vector<double> shortest_paths(const Graph& graph, const std::vector<double>& weights,
                                   const std::vector<int>& sources, bool is_directed) {
  return dijkstra(adjacency_of(graph, weights, is_directed), sources).distances;
}

Betweenness betweenness(const Graph& graph, const std::vector<double>& weights, int max_sources) {
  // The work is always cut the same way, so that the sums do not depend on the threads.
  constexpr int kParts = 8;
  const Adjacency arcs = adjacency_of(graph, weights);
  std::vector<int> sources(graph.nodes);
  std::iota(sources.begin(), sources.end(), 0);
  std::ranges::sort(sources, {}, [](int node) { return scrambled(node + 1); });
  sources.resize(std::min(graph.nodes, max_sources));
  Betweenness total{std::vector<double>(graph.nodes), std::vector<double>(graph.edges.size())};
  std::vector parts(kParts, total);
#pragma omp parallel for if (graph.nodes > 500)
  for (int part = 0; part < kParts; ++part) {
    for (std::size_t k = part; k < sources.size(); k += kParts) add_dependencies(arcs, sources[k], parts[part]);
  }
  const double scale = graph.nodes / (2.0 * static_cast<double>(sources.size()));
  for (const Betweenness& part : parts) {
    for (std::size_t i = 0; i < total.of_nodes.size(); ++i) total.of_nodes[i] += part.of_nodes[i] * scale;
    for (std::size_t i = 0; i < total.of_edges.size(); ++i) total.of_edges[i] += part.of_edges[i] * scale;
  }
  return total;
}

Cut minimum_cut(const Graph& graph, const std::vector<double>& capacities, const std::vector<int>& sources,
                const std::vector<int>& sinks) {
  // Two more nodes stand for all the sources and all the sinks.
  const int source = graph.nodes;
  const int sink = graph.nodes + 1;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, FlowArc> network(sink + 1);
  const auto join = [&](int from, int to, double capacity) {
    const auto forward = add_edge(from, to, network).first;
    const auto back = add_edge(to, from, network).first;
    network[forward] = {capacity, 0, back};
    network[back] = {capacity, 0, forward};
  };
  for (int edge = 0; edge < std::ssize(graph.edges); ++edge) {
    const auto [from, to] = graph.edges[edge];
    if (from != to) join(from, to, capacities[edge]);
  }
  std::vector<int> terminal_of(graph.nodes, -1);
  for (const int node : sinks) terminal_of[node] = sink;
  for (const int node : sources) terminal_of[node] = source;
  const double unlimited = std::accumulate(capacities.begin(), capacities.end(), 1.0);
  for (int node = 0; node < graph.nodes; ++node) {
    if (terminal_of[node] >= 0) join(node, terminal_of[node], unlimited);
  }
  std::vector<boost::default_color_type> colours(sink + 1);
  boost::boykov_kolmogorov_max_flow(network, get(&FlowArc::capacity, network), get(&FlowArc::residual, network),
                                    get(&FlowArc::reverse, network), by_node(colours, network),
                                    get(boost::vertex_index, network), source, sink);
  const auto is_on_source_side = [&](int node) { return colours[node] == boost::black_color; };
  Cut cut;
  for (int edge = 0; edge < std::ssize(graph.edges); ++edge) {
    if (is_on_source_side(graph.edges[edge].from) == is_on_source_side(graph.edges[edge].to)) continue;
    cut.capacity += capacities[edge];
    cut.edges.push_back(edge);
  }
  return cut;
}

Contraction contract(const Graph& graph, const std::vector<int>& kept) {
  const Adjacency arcs = adjacency_of(graph, std::vector<double>(graph.edges.size()));
  Contraction result{{}, std::vector(graph.nodes, -1), std::vector(graph.edges.size(), -1)};
  for (const int node : kept) result.node_of[node] = 0;
  for (int node = 0; node < graph.nodes; ++node) {
    if (result.node_of[node] == 0 || arcs_from(arcs, node).size() != 2) result.node_of[node] = result.graph.nodes++;
  }
  for (int node = 0; node < graph.nodes; ++node) {
    if (result.node_of[node] < 0) continue;
    for (auto arc : arcs_from(arcs, node)) {
      if (result.edge_of[arcs[arc].edge] >= 0) continue;
      const auto chain = static_cast<int>(result.graph.edges.size());
      while (true) {
        result.edge_of[arcs[arc].edge] = chain;
        if (result.node_of[target(arc, arcs)] >= 0) break;
        auto next = out_edges(target(arc, arcs), arcs).first;
        if (arcs[*next].edge == arcs[arc].edge) ++next;
        arc = *next;
      }
      result.graph.edges.push_back({result.node_of[node], result.node_of[target(arc, arcs)]});
    }
  }
  return result;
}

}  // namespace dynascope::analysis
