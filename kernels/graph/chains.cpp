#include "kernels/graph/chain_kernels.h"

namespace dynascope::graph {

Chains::Chains(Executor& executor)
    : executor_(executor),
      collector_(executor),
      junction_of_(executor),
      halves_(executor, 3),
      junctions_(executor),
      next_half_(executor),
      links_(executor, 3),
      link_at_(executor) {}

void Chains::build(Index nodes, const Segment* segments, Index segment_count, const std::uint8_t* is_marked) {
  segments_ = segments;
  int* degrees = junction_of_.cleared(nodes);
  for_each(executor_, segment_count, CountDegrees{segments, degrees});
  collector_.collect(nodes, EmitSlots{degrees}, halves_);
  const Adjacency adjacency{segments, halves_.view()};
  for_each(executor_, 2 * segment_count, FillSlots{adjacency, degrees});
  for_each(executor_, nodes, OrderSlots{{adjacency, is_marked}, next_half_.resize(2 * segment_count)});
  collector_.collect(nodes, EmitJunctions{{adjacency, is_marked}}, junctions_);
  collector_.collect(junctions_.count, EmitLinks{adjacency, junctions_.data(), junction_of_.data()}, links_);
  link_at_.resize(2 * segment_count);
  for_each(executor_, link_count(), FollowLinks{view(), junction_of_.data(), link_at_.data()});
}

}  // namespace dynascope::graph
