// Contracts a graph to its junctions and the chains of segments between them. Here a junction is any node that is
// marked or whose degree is not 2, so end points count.
//
// Half-edge 2 s is segment s as seen from its first node, and 2 s + 1 as seen from its second.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/collect.h"
#include "kernels/core/network.h"
#include "kernels/core/work_list.h"

namespace dynascope::graph {

constexpr int kMaxDegree = 12;

// A chain, directed away from one of its junctions. Its twin is the same chain in the other direction.
struct Link {
  int first;  // the half-edge at this junction
  int last;   // the half-edge at the other
  int to;     // the other junction

  // True for exactly one of two twins.
  [[nodiscard]] HOST_DEVICE bool is_forward() const { return first < last; }
};

struct Adjacency {
  const Segment* segments;
  RowsView<int> halves;  // of each node, ascending

  [[nodiscard]] HOST_DEVICE int degree(int node) const { return halves.length(node); }
  [[nodiscard]] HOST_DEVICE int half(int node, int k) const { return halves.items[halves.first(node) + k]; }
  [[nodiscard]] HOST_DEVICE int node_at(int half) const {
    return half % 2 == 0 ? segments[half / 2].from : segments[half / 2].to;
  }
  [[nodiscard]] HOST_DEVICE int node_beyond(int half) const { return node_at(half ^ 1); }
};

struct ChainsView {
  Adjacency adjacency;
  const int* junctions;  // the node of each junction
  const int* next_half;  // of each half-edge: the next of its chain, or kNone
  RowsView<Link> links;  // of each junction
  const int* link_at;    // of each half-edge at a junction

  // Calls visit(half) along a chain, with each half-edge pointing in the direction of travel.
  template <class Visit>
  HOST_DEVICE void walk(int first, Visit visit) const {
    for (int half = first; half != kNone; half = next_half[half]) visit(half);
  }
  [[nodiscard]] HOST_DEVICE int twin(const Link& link) const { return link_at[link.last]; }
  [[nodiscard]] HOST_DEVICE int first_link(int junction) const { return static_cast<int>(links.first(junction)); }
  [[nodiscard]] HOST_DEVICE int end_link(int junction) const { return static_cast<int>(links.ends[junction]); }
};

class Chains {
 public:
  explicit Chains(Executor& executor);

  // `is_marked` has a byte for each node. `segments` is referenced, not copied. A cycle with no junction is in no
  // chain.
  void build(Index nodes, const Segment* segments, Index segment_count, const std::uint8_t* is_marked);

  [[nodiscard]] ChainsView view() const {
    return {{segments_, halves_.view()}, junctions_.data(), next_half_.data(), links_.view(), link_at_.data()};
  }
  [[nodiscard]] Index junction_count() const { return junctions_.count; }
  [[nodiscard]] Index link_count() const { return links_.items.count; }

 private:
  Executor& executor_;
  Collector collector_;
  const Segment* segments_ = nullptr;
  Growing<int> junction_of_;
  Rows<int> halves_;
  Growing<int> junctions_;
  Growing<int> next_half_;
  Rows<Link> links_;
  Growing<int> link_at_;
};

}  // namespace dynascope::graph
