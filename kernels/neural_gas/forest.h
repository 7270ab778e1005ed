// The connected parts of a graph, by Borůvka's rounds: each part joins the one at the end of its strongest edge.
//
// An edge may also say that its ends are opposed, as two normals can be. The strongest edges decide each vertex's
// side, in a way that does not depend on the order of the threads.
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
  std::uint64_t* strongest;  // for each root: strength, both ends and whether they are opposed. 0 for no edge
};

struct PlantForest {
  ForestView forest;

  HOST_DEVICE void operator()(Index i) const {
    forest.roots[i] = Root::of(static_cast<int>(i), false);
    forest.strongest[i] = 0;
  }
};

// graph(i, visit) calls visit(j, strength from 0 to 1, is_opposed), and says the same from both ends.
template <class Graph>
struct OfferEdges {
  Graph graph;
  ForestView forest;

  HOST_DEVICE void operator()(Index i) const {
    const int root = forest.roots[i].vertex();
    std::uint64_t best = 0;
    graph(static_cast<int>(i), [&](int j, float strength, bool is_opposed) {
      if (forest.roots[j].vertex() == root) return;
      const std::uint64_t ends = min<std::uint64_t>(i, j) << 24U | max<std::uint64_t>(i, j);
      best = max(best, (static_cast<std::uint64_t>(strength * 16000) << 48U | ends) << 1U | (is_opposed ? 1U : 0U));
    });
    if (best != 0 && best > atomic_read(forest.strongest[root])) atomic_max(forest.strongest[root], best);
  }
};

struct HookRoots {
  using Result = Count;
  ForestView forest;

  HOST_DEVICE void operator()(Index i, Result& hooked) const {
    const std::uint64_t edge = forest.strongest[i];
    forest.hooks[i] = Root::of(static_cast<int>(i), false);
    if (edge == 0) return;
    const Root a = forest.roots[edge >> 25U & 0xFFFFFFU];
    const Root b = forest.roots[edge >> 1U & 0xFFFFFFU];
    const int other = a.vertex() == i ? b.vertex() : a.vertex();
    if (forest.strongest[other] == edge && i < other) return;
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
    forest.strongest[i] = 0;
  }
};

class Forest {
 public:
  static constexpr double kBytesPerVertex = 16;

  explicit Forest(Executor& executor) : executor_(executor), roots_(executor), hooks_(executor), strongest_(executor) {}

  // Each vertex's root, until the next call.
  template <class Graph>
  const Root* grow(int vertices, const Graph& graph) {
    const ForestView forest{roots_.resize(vertices), hooks_.resize(vertices), strongest_.resize(vertices)};
    for_each(executor_, vertices, PlantForest{forest});
    while (true) {
      for_each(executor_, vertices, OfferEdges<Graph>{graph, forest});
      if (reduce(executor_, vertices, HookRoots{forest}).value == 0) return forest.roots;
      for_each(executor_, vertices, FollowHooks{forest});
    }
  }

 private:
  Executor& executor_;
  Collection<Root> roots_, hooks_;
  Collection<std::uint64_t> strongest_;
};

}  // namespace dynascope::neural_gas
