#include "kernels/neural_gas/mesher.h"

namespace dynascope::neural_gas {

Mesher::Mesher(Executor& executor)
    : executor_(executor),
      forest_(executor),
      collector_(executor),
      umbrellas_(executor),
      votes_(executor),
      triangles_(executor),
      chains_(executor),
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
  static_assert(kNone == -1);
  int* chains = chains_.resize(points + sides);
  const Sides chained{triangles_.data(), chains, chains + points, is_corner_.resize(points)};
  executor_.fill(chained.first, 0xFF, points * sizeof(int));
  executor_.fill(chained.is_corner, 0, points);
  for_each(executor_, sides, ChainSides{chained});
  return reduce(executor_, points, CountSides{chained});
}

}  // namespace dynascope::neural_gas
