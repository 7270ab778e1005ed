// A triangulation or a hull, built in parallel rounds. Every round gives the same bits on every back end.
#pragma once

#include "kernels/core/collect.h"
#include "kernels/core/network.h"

namespace dynascope::geometry {

// In the executor's memory. Each coordinate is one that exact_polynomial.h allows.
struct Cloud {
  const Double3* points = nullptr;
  Index count = 0;
};

// A result. Its vertices are indices into `cloud`; of equal points, the first is used.
struct IndexedMesh {
  explicit IndexedMesh(Executor& executor) : triangles(executor), lines(executor) {}

  Cloud cloud;
  int dimensions = 0;          // that the points span
  Collection<Int3> triangles;  // anticlockwise, from above or from outside
  Collection<Segment> lines;   // the constraints, a planar hull's boundary, or the whole result in one dimension
};

class Construction {
 public:
  virtual ~Construction() = default;

  // There must be at least one point, and they must stay valid until the next start. Memory is reused.
  virtual void start(Cloud cloud) = 0;
  [[nodiscard]] virtual bool is_finished() const = 0;
  virtual void take_round() = 0;
  // What has been built so far.
  virtual void collect(IndexedMesh& mesh) = 0;

  void finish() {
    while (!is_finished()) take_round();
  }
};

}  // namespace dynascope::geometry
