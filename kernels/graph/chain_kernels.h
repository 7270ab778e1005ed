// The kernels that find a graph's chains.
#pragma once

#include "kernels/graph/chains.h"

namespace dynascope::graph {

struct CountDegrees {
  const Segment* segments;
  int* degrees;

  HOST_DEVICE void operator()(Index i) const {
    atomic_add(degrees[segments[i].from], 1);
    atomic_add(degrees[segments[i].to], 1);
  }
};

struct EmitSlots {
  using Item = int;
  const int* degrees;

  template <class Emit>
  HOST_DEVICE void operator()(Index node, Emit emit) const {
    for (int k = 0; k < degrees[node]; ++k) emit(int{kNone});
  }
};

struct FillSlots {
  Adjacency adjacency;
  int* free_slots;

  HOST_DEVICE void operator()(Index half) const {
    const int node = adjacency.node_at(static_cast<int>(half));
    adjacency.halves.items[adjacency.halves.first(node) + atomic_add(free_slots[node], -1) - 1] =
        static_cast<int>(half);
  }
};

struct Knots {
  Adjacency adjacency;
  const std::uint8_t* is_marked;

  [[nodiscard]] HOST_DEVICE bool has(int node) const { return adjacency.degree(node) != 2 || is_marked[node] != 0; }
};

// Sorts a node's half-edges, since they arrived in any order, and says where a chain that comes in goes on.
struct OrderSlots {
  Knots knots;
  int* onward;

  HOST_DEVICE void operator()(Index i) const {
    const auto node = static_cast<int>(i);
    int* own = knots.adjacency.halves.items + knots.adjacency.halves.first(node);
    const int degree = knots.adjacency.degree(node);
    for (int k = 1; k < degree; ++k) {
      const int half = own[k];
      int place = k;
      for (; place > 0 && own[place - 1] > half; --place) own[place] = own[place - 1];
      own[place] = half;
    }
    for (int k = 0; k < degree; ++k) onward[own[k] ^ 1] = knots.has(node) ? kNone : own[1 - k];
  }
};

struct EmitKnots {
  using Item = int;
  Knots knots;

  template <class Emit>
  HOST_DEVICE void operator()(Index node, Emit emit) const {
    if (knots.has(static_cast<int>(node))) emit(static_cast<int>(node));
  }
};

struct EmitLinks {
  using Item = Link;
  Adjacency adjacency;
  const int* knots;
  int* knot_of;

  template <class Emit>
  HOST_DEVICE void operator()(Index knot, Emit emit) const {
    const int node = knots[knot];
    knot_of[node] = static_cast<int>(knot);
    for (int k = 0; k < adjacency.degree(node); ++k) emit(Link{adjacency.half(node, k), kNone, kNone});
  }
};

struct FollowLinks {
  ChainsView chains;
  const int* knot_of;
  int* link_at;

  HOST_DEVICE void operator()(Index i) const {
    Link& link = chains.links.items[i];
    int last = kNone;
    chains.walk(link.first, [&](int half) { last = half ^ 1; });
    link = {link.first, last, knot_of[chains.adjacency.node_at(last)]};
    link_at[link.first] = static_cast<int>(i);
  }
};

}  // namespace dynascope::graph
