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

struct Junctions {
  Adjacency adjacency;
  const std::uint8_t* is_marked;

  [[nodiscard]] HOST_DEVICE bool has(int node) const { return adjacency.degree(node) != 2 || is_marked[node] != 0; }
};

// Sorts a node's half-edges, which atomics stored in arbitrary order, and links each incoming half-edge to the next of
// its chain.
struct OrderSlots {
  Junctions junctions;
  int* next_half;

  HOST_DEVICE void operator()(Index i) const {
    const auto node = static_cast<int>(i);
    int* own = junctions.adjacency.halves.items + junctions.adjacency.halves.first(node);
    const int degree = junctions.adjacency.degree(node);
    for (int k = 1; k < degree; ++k) {
      const int half = own[k];
      int place = k;
      for (; place > 0 && own[place - 1] > half; --place) own[place] = own[place - 1];
      own[place] = half;
    }
    for (int k = 0; k < degree; ++k) next_half[own[k] ^ 1] = junctions.has(node) ? kNone : own[1 - k];
  }
};

struct EmitJunctions {
  using Item = int;
  Junctions junctions;

  template <class Emit>
  HOST_DEVICE void operator()(Index node, Emit emit) const {
    if (junctions.has(static_cast<int>(node))) emit(static_cast<int>(node));
  }
};

struct EmitLinks {
  using Item = Link;
  Adjacency adjacency;
  const int* junctions;
  int* junction_of;

  template <class Emit>
  HOST_DEVICE void operator()(Index junction, Emit emit) const {
    const int node = junctions[junction];
    junction_of[node] = static_cast<int>(junction);
    for (int k = 0; k < adjacency.degree(node); ++k) emit(Link{adjacency.half(node, k), kNone, kNone});
  }
};

struct FollowLinks {
  ChainsView chains;
  const int* junction_of;
  int* link_at;

  HOST_DEVICE void operator()(Index i) const {
    Link& link = chains.links.items[i];
    int last = kNone;
    chains.walk(link.first, [&](int half) { last = half ^ 1; });
    link = {link.first, last, junction_of[chains.adjacency.node_at(last)]};
    link_at[link.first] = static_cast<int>(i);
  }
};

}  // namespace dynascope::graph
