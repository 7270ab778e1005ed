#include "kernels/neural_gas/mesher.h"

#include <bit>

namespace dynascope::neural_gas {

Mesher::Mesher(Executor& executor)
    : executor_(executor),
      forest_(executor),
      collector_(executor),
      sorter_(executor),
      umbrellas_(executor),
      votes_(executor),
      triangles_(executor),
      is_corner_(executor) {}

void Mesher::build(Net net, int slots, const int* numbers, const Float3* normals, int hole_size) {
  Umbrella* umbrellas = umbrellas_.resize(slots);
  for_each(executor_, slots, OpenUmbrellas{net, umbrellas});
  for_each(executor_, slots, AgreeOnPanels{net.links, umbrellas, false});
  const Root* roots = forest_.grow(slots, PanelGraph{umbrellas});
  patches_ = reduce(executor_, slots, CountPatches{umbrellas, roots}).value;
  executor_.fill(votes_.resize(slots), 0, slots * sizeof(Index));
  for_each(executor_, slots, VoteOnSides{net.units, umbrellas, roots, normals, votes_.data()});
  for_each(executor_, slots, FlipUmbrellas{umbrellas, roots, votes_.data()});
  // Where a patch cannot be oriented, this cuts it open.
  for_each(executor_, slots, AgreeOnPanels{net.links, umbrellas, true});
  collector_.collect(slots, EmitTriangles{net.units, umbrellas, numbers, hole_size}, triangles_);
}

Topology Mesher::topology(int points) {
  const Index sides = 3 * triangles_.count;
  if (sides == 0) return {};
  const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(points)));
  executor_.fill(is_corner_.resize(points), 0, points);
  for_each(executor_, sides, KeySides{triangles_.data(), bits, sorter_.prepare(sides), is_corner_.data()});
  return reduce(executor_, std::max<Index>(sides, points),
                CountSides{sorter_.sort(2 * bits), sides, is_corner_.data(), points});
}

}  // namespace dynascope::neural_gas
