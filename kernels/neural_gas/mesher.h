// Makes an oriented surface from a network.
#pragma once

#include "kernels/neural_gas/triangle_kernels.h"

namespace dynascope::neural_gas {

class Mesher {
 public:
  // With two triangles for each unit, whose six sides are chained.
  static constexpr double kBytesPerUnit =
      sizeof(Umbrella) + Forest::kBytesPerVertex + 17 + 2 * sizeof(Int3) + 7 * sizeof(int);

  explicit Mesher(Executor& executor);

  // `numbers` turns slots into corners. `normals` is null, or says for each slot which way is out.
  void build(Net net, int slots, const int* numbers, const Float3* normals, int hole_size);
  Topology topology(int points);

  [[nodiscard]] const Collection<Int3>& triangles() const { return triangles_; }
  [[nodiscard]] const Umbrella* umbrellas() const { return umbrellas_.data(); }
  [[nodiscard]] Index patches() const { return patches_; }

 private:
  Executor& executor_;
  Forest forest_;
  Collector collector_;
  Collection<Umbrella> umbrellas_;
  Collection<Index> votes_;
  Collection<Int3> triangles_;
  Collection<int> chains_;
  Collection<std::uint8_t> is_corner_;
  Index patches_ = 0;
};

}  // namespace dynascope::neural_gas
