// A graph as its knots and the chains of segments between them. A knot is an end, a junction or a marked node.
//
// Half-edge 2 s is segment s as seen from its first node, and 2 s + 1 as seen from its second.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/collect.h"
#include "kernels/core/network.h"
#include "kernels/core/work_list.h"

namespace dynascope::graph {

constexpr int kMaxDegree = 12;

// A chain as seen from one of its knots. The other knot has its twin.
struct Link {
  int first;  // the half-edge at this knot
  int last;   // the half-edge at the other
  int to;     // the other knot

  // True of one twin.
  [[nodiscard]] HOST_DEVICE bool leads() const { return first < last; }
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
  const int* knots;      // their nodes
  const int* onward;     // of each half-edge: the next of its chain, or kNone
  RowsView<Link> links;  // of each knot
  const int* link_at;    // of each half-edge at a knot

  // Calls visit(half) along a chain, with each half-edge pointing onward.
  template <class Visit>
  HOST_DEVICE void walk(int first, Visit visit) const {
    for (int half = first; half != kNone; half = onward[half]) visit(half);
  }
  [[nodiscard]] HOST_DEVICE int twin(const Link& link) const { return link_at[link.last]; }
  [[nodiscard]] HOST_DEVICE int first_link(int knot) const { return static_cast<int>(links.first(knot)); }
  [[nodiscard]] HOST_DEVICE int end_link(int knot) const { return static_cast<int>(links.ends[knot]); }
};

class Chains {
 public:
  explicit Chains(Executor& executor);

  // `is_marked` has a byte for each node. `segments` must stay where they are. A ring with no knot is in no chain.
  void build(Index nodes, const Segment* segments, Index segment_count, const std::uint8_t* is_marked);

  [[nodiscard]] ChainsView view() const {
    return {{segments_, halves_.view()}, knots_.data(), onward_.data(), links_.view(), link_at_.data()};
  }
  [[nodiscard]] Index knot_count() const { return knots_.count; }
  [[nodiscard]] Index link_count() const { return links_.items.count; }

 private:
  Executor& executor_;
  Collector collector_;
  const Segment* segments_ = nullptr;
  Growing<int> knot_of_;
  Rows<int> halves_;
  Growing<int> knots_;
  Growing<int> onward_;
  Rows<Link> links_;
  Growing<int> link_at_;
};

}  // namespace dynascope::graph
