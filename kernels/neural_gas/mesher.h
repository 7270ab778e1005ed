// Makes an oriented surface from a network.
#pragma once

#include "kernels/neural_gas/triangle_kernels.h"

namespace dynascope::neural_gas {

class Mesher {
 public:
  // Assumes two triangles per unit, with their six sides in linked lists.
  static constexpr double kBytesPerUnit =
      sizeof(OneRing) + SpanningForest::kBytesPerVertex + 17 + 2 * sizeof(Int3) + 7 * sizeof(int);

  explicit Mesher(Executor& executor);

  // `numbers` maps slots to vertex indices. `normals` is null, or gives each slot's outward direction.
  void build(NetworkArrays net, int slots, const int* numbers, const Float3* normals, int hole_size);
  Topology topology(int points);

  [[nodiscard]] const Collection<Int3>& triangles() const { return triangles_; }
  [[nodiscard]] const OneRing* rings() const { return rings_.data(); }
  [[nodiscard]] Index patches() const { return patches_; }

 private:
  Executor& executor_;
  SpanningForest forest_;
  Collector collector_;
  Collection<OneRing> rings_;
  Collection<Index> votes_;
  Collection<Int3> triangles_;
  Collection<int> chains_;
  Collection<std::uint8_t> is_corner_;
  Index patches_ = 0;
};

}  // namespace dynascope::neural_gas
