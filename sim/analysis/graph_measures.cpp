#include "sim/analysis/graph_measures.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <queue>
#include <span>

#include "kernels/core/random.h"

namespace dynascope::analysis {
namespace {

// Arc 2 e runs along edge e, and 2 e + 1 against it.
class Arcs {
 public:
  explicit Arcs(const Graph& graph) : edges_(graph.edges), starts_(graph.nodes + 1), arcs_(2 * graph.edges.size()) {
    for (int arc = 0; arc < std::ssize(arcs_); ++arc) ++starts_[tail(arc)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (auto arc = static_cast<int>(arcs_.size()); arc-- > 0;) arcs_[--starts_[tail(arc)]] = arc;
  }

  [[nodiscard]] int nodes() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] int tail(int arc) const { return arc % 2 == 0 ? edges_[arc / 2].from : edges_[arc / 2].to; }
  [[nodiscard]] int head(int arc) const { return tail(arc ^ 1); }
  [[nodiscard]] std::span<const int> from(int node) const {
    return {arcs_.data() + starts_[node], arcs_.data() + starts_[node + 1]};
  }

 private:
  const std::vector<Segment>& edges_;
  std::vector<int> starts_;
  std::vector<int> arcs_;
};

struct Search {
  std::vector<double> distances;
  std::vector<int> order;  // nearest first
};

Search search(const Arcs& arcs, const std::vector<double>& weights, const std::vector<int>& sources, bool is_directed) {
  using Entry = std::pair<double, int>;
  Search found{std::vector(arcs.nodes(), kUnreachable)};
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto offer = [&](int node, double distance) {
    if (distance < found.distances[node]) queue.emplace(found.distances[node] = distance, node);
  };
  for (const int source : sources) offer(source, 0);
  while (!queue.empty()) {
    const auto [distance, node] = queue.top();
    queue.pop();
    if (distance > found.distances[node]) continue;
    found.order.push_back(node);
    for (const int arc : arcs.from(node)) {
      if (!is_directed || arc % 2 == 0) offer(arcs.head(arc), distance + weights[arc / 2]);
    }
  }
  return found;
}

void add_dependencies(const Arcs& arcs, const std::vector<double>& weights, int source, Betweenness& sums) {
  Search found = search(arcs, weights, {source}, false);
  // Paths whose lengths differ only by rounding are equal.
  const auto is_shortest = [&](int arc) {
    const double near = found.distances[arcs.tail(arc)];
    const double far = found.distances[arcs.head(arc)];
    return near < far && near + weights[arc / 2] <= far * (1 + 1e-12);
  };
  std::vector<double> paths(arcs.nodes());
  paths[source] = 1;
  for (const int node : found.order) {
    for (const int arc : arcs.from(node)) paths[arcs.head(arc)] += is_shortest(arc) ? paths[node] : 0;
  }
  std::vector<double> dependency(arcs.nodes());
  std::ranges::reverse(found.order);
  for (const int node : found.order) {
    for (const int arc : arcs.from(node)) {
      if (!is_shortest(arc) || paths[node] == 0) continue;
      const double share = paths[node] / paths[arcs.head(arc)] * (1 + dependency[arcs.head(arc)]);
      dependency[node] += share;
      sums.of_edges[arc / 2] += share;
    }
    if (node != source) sums.of_nodes[node] += dependency[node];
  }
}

class Dinic {
 public:
  Dinic(const Graph& graph, const std::vector<double>& capacities, const std::vector<int>& sources,
        const std::vector<int>& sinks)
      : arcs_(graph), sources_(sources), is_sink_(graph.nodes), room_(2 * capacities.size()) {
    for (std::size_t arc = 0; arc < room_.size(); ++arc) room_[arc] = capacities[arc / 2];
    for (const int sink : sinks) is_sink_[sink] = true;
    for (const int source : sources) is_sink_[source] = false;
    while (find_levels()) {
      tried_.assign(graph.nodes, 0);
      for (const int source : sources) saturate_from(source);
    }
  }

  [[nodiscard]] bool is_on_source_side(int node) const { return levels_[node] >= 0; }

 private:
  // Returns whether a sink can still be reached.
  bool find_levels() {
    levels_.assign(arcs_.nodes(), -1);
    std::vector<int> queue = sources_;
    for (const int source : sources_) levels_[source] = 0;
    bool reaches = false;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const int node = queue[next];
      reaches |= is_sink_[node];
      if (is_sink_[node]) continue;
      for (const int arc : arcs_.from(node)) {
        if (room_[arc] <= 0 || levels_[arcs_.head(arc)] >= 0) continue;
        levels_[arcs_.head(arc)] = levels_[node] + 1;
        queue.push_back(arcs_.head(arc));
      }
    }
    return reaches;
  }

  // Without recursion, since a path may be as long as the graph.
  void saturate_from(int source) {
    std::vector<int> path;
    while (true) {
      const int node = path.empty() ? source : arcs_.head(path.back());
      if (is_sink_[node]) {
        send_along(path);
        path.clear();
      } else if (tried_[node] < std::ssize(arcs_.from(node))) {
        const int arc = arcs_.from(node)[tried_[node]];
        if (room_[arc] > 0 && levels_[arcs_.head(arc)] == levels_[node] + 1) {
          path.push_back(arc);
        } else {
          ++tried_[node];
        }
      } else if (path.empty()) {
        return;
      } else {
        ++tried_[arcs_.tail(path.back())];
        path.pop_back();
      }
    }
  }

  void send_along(const std::vector<int>& path) {
    double least = kUnreachable;
    for (const int arc : path) least = std::min(least, room_[arc]);
    for (const int arc : path) {
      room_[arc] -= least;
      room_[arc ^ 1] += least;
    }
  }

  Arcs arcs_;
  const std::vector<int>& sources_;
  std::vector<bool> is_sink_;
  std::vector<double> room_;
  std::vector<int> levels_;
  std::vector<int> tried_;
};

}  // namespace

std::vector<double> shortest_paths(const Graph& graph, const std::vector<double>& weights,
                                   const std::vector<int>& sources, bool is_directed) {
  return search(Arcs(graph), weights, sources, is_directed).distances;
}

Betweenness betweenness(const Graph& graph, const std::vector<double>& weights, int most_sources) {
  // The work is always cut the same way, so that the sums do not depend on the threads.
  constexpr int kParts = 8;
  const Arcs arcs(graph);
  std::vector<int> sources(graph.nodes);
  std::iota(sources.begin(), sources.end(), 0);
  std::ranges::sort(sources, {}, [](int node) { return scrambled(node + 1); });
  sources.resize(std::min(graph.nodes, most_sources));
  Betweenness total{std::vector<double>(graph.nodes), std::vector<double>(graph.edges.size())};
  std::vector parts(kParts, total);
#pragma omp parallel for if (graph.nodes > 500)
  for (int part = 0; part < kParts; ++part) {
    for (std::size_t k = part; k < sources.size(); k += kParts)
      add_dependencies(arcs, weights, sources[k], parts[part]);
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
  const Dinic flow(graph, capacities, sources, sinks);
  Cut cut;
  for (int edge = 0; edge < std::ssize(graph.edges); ++edge) {
    if (flow.is_on_source_side(graph.edges[edge].from) == flow.is_on_source_side(graph.edges[edge].to)) continue;
    cut.capacity += capacities[edge];
    cut.edges.push_back(edge);
  }
  return cut;
}

Contraction contract(const Graph& graph, const std::vector<int>& kept) {
  const Arcs arcs(graph);
  Contraction result{{}, std::vector(graph.nodes, -1), std::vector(graph.edges.size(), -1)};
  for (const int node : kept) result.node_of[node] = 0;
  for (int node = 0; node < graph.nodes; ++node) {
    if (result.node_of[node] == 0 || arcs.from(node).size() != 2) result.node_of[node] = result.graph.nodes++;
  }
  for (int node = 0; node < graph.nodes; ++node) {
    if (result.node_of[node] < 0) continue;
    for (int arc : arcs.from(node)) {
      if (result.edge_of[arc / 2] >= 0) continue;
      const auto chain = static_cast<int>(result.graph.edges.size());
      for (result.edge_of[arc / 2] = chain; result.node_of[arcs.head(arc)] < 0; result.edge_of[arc / 2] = chain) {
        const std::span<const int> both = arcs.from(arcs.head(arc));
        arc = both[0] == (arc ^ 1) ? both[1] : both[0];
      }
      result.graph.edges.push_back({result.node_of[node], result.node_of[arcs.head(arc)]});
    }
  }
  return result;
}

}  // namespace dynascope::analysis
