#include "kernels/neural_gas/mesher.h"

namespace dynascope::neural_gas {

Mesher::Mesher(Executor& executor)
    : executor_(executor),
      forest_(executor),
      collector_(executor),
      rings_(executor),
      votes_(executor),
      triangles_(executor),
      chains_(executor),
      is_corner_(executor) {}

void Mesher::build(NetworkArrays net, int slots, const int* numbers, const Float3* normals, int hole_size) {
  OneRing* rings = rings_.resize(slots);
  for_each(executor_, slots, BuildOneRings{net, rings});
  for_each(executor_, slots, KeepConsistentFaces{net.links, rings, false});
  const Root* roots = forest_.build(slots, FaceGraph{rings});
  patches_ = reduce(executor_, slots, CountPatches{rings, roots}).value;
  executor_.fill(votes_.resize(slots), 0, slots * sizeof(Index));
  for_each(executor_, slots, VoteOnOrientation{net.units, rings, roots, normals, votes_.data()});
  for_each(executor_, slots, FlipOneRings{rings, roots, votes_.data()});
  // Where a patch cannot be oriented, this cuts it open.
  for_each(executor_, slots, KeepConsistentFaces{net.links, rings, true});
  collector_.collect(slots, EmitTriangles{net.units, rings, numbers, hole_size}, triangles_);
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
