// Borůvka's maximum spanning forest: in each round, every component merges along its heaviest edge.
//
// An edge may also mark its ends as opposed, as two normals can be. The forest's edges then fix each vertex's
// orientation relative to its root, whatever the order of the threads. Union-find could not, since its trees depend on
// that order.
#pragma once

#include "kernels/core/collect.h"
#include "kernels/core/statistics.h"
#include "kernels/core/work_list.h"

namespace dynascope::neural_gas {

struct Root {
  int word;

  static HOST_DEVICE Root of(int vertex, bool is_opposed) { return {2 * vertex + (is_opposed ? 1 : 0)}; }
  [[nodiscard]] HOST_DEVICE int vertex() const { return word / 2; }
  [[nodiscard]] HOST_DEVICE bool is_opposed() const { return word % 2 != 0; }
  [[nodiscard]] HOST_DEVICE Root then(Root next) const { return {next.word ^ word % 2}; }
};

struct ForestView {
  Root* roots;
  Root* hooks;
  std::uint64_t* heaviest;  // for each root: weight, both ends and whether they are opposed. 0 for no edge
};

struct InitialiseForest {
  ForestView forest;

  HOST_DEVICE void operator()(Index i) const {
    forest.roots[i] = Root::of(static_cast<int>(i), false);
    forest.heaviest[i] = 0;
  }
};

// graph(i, visit) calls visit(j, weight from 0 to 1, is_opposed), with the same values from both ends.
template <class Graph>
struct FindHeaviestEdges {
  Graph graph;
  ForestView forest;

  HOST_DEVICE void operator()(Index i) const {
    const int root = forest.roots[i].vertex();
    std::uint64_t best = 0;
    graph(static_cast<int>(i), [&](int j, float weight, bool is_opposed) {
      if (forest.roots[j].vertex() == root) return;
      const std::uint64_t ends = min<std::uint64_t>(i, j) << 24U | max<std::uint64_t>(i, j);
      best = max(best, (static_cast<std::uint64_t>(weight * 16000) << 48U | ends) << 1U | (is_opposed ? 1U : 0U));
    });
    if (best != 0 && best > atomic_read(forest.heaviest[root])) atomic_max(forest.heaviest[root], best);
  }
};

struct HookRoots {
  using Result = Count;
  ForestView forest;

  HOST_DEVICE void operator()(Index i, Result& hooked) const {
    const std::uint64_t edge = forest.heaviest[i];
    forest.hooks[i] = Root::of(static_cast<int>(i), false);
    if (edge == 0) return;
    const Root a = forest.roots[edge >> 25U & 0xFFFFFFU];
    const Root b = forest.roots[edge >> 1U & 0xFFFFFFU];
    const int other = a.vertex() == i ? b.vertex() : a.vertex();
    if (forest.heaviest[other] == edge && i < other) return;
    forest.hooks[i] = Root::of(other, (a.is_opposed() != b.is_opposed()) != (edge % 2 != 0));
    ++hooked.value;
  }
};

struct FollowHooks {
  ForestView forest;

  HOST_DEVICE void operator()(Index i) const {
    Root root = forest.roots[i];
    while (forest.hooks[root.vertex()].vertex() != root.vertex()) root = root.then(forest.hooks[root.vertex()]);
    forest.roots[i] = root;
    forest.heaviest[i] = 0;
  }
};

class SpanningForest {
 public:
  static constexpr double kBytesPerVertex = 16;

  explicit SpanningForest(Executor& executor)
      : executor_(executor), roots_(executor), hooks_(executor), heaviest_(executor) {}

  // Each vertex's root, until the next call.
  template <class Graph>
  const Root* build(int vertices, const Graph& graph) {
    const ForestView forest{roots_.resize(vertices), hooks_.resize(vertices), heaviest_.resize(vertices)};
    for_each(executor_, vertices, InitialiseForest{forest});
    while (true) {
      for_each(executor_, vertices, FindHeaviestEdges<Graph>{graph, forest});
      if (reduce(executor_, vertices, HookRoots{forest}).value == 0) return forest.roots;
      for_each(executor_, vertices, FollowHooks{forest});
    }
  }

 private:
  Executor& executor_;
  Collection<Root> roots_, hooks_;
  Collection<std::uint64_t> heaviest_;
};

}  // namespace dynascope::neural_gas
