// The convex hull of points in a plane: a filter by extremes (Akl and Toussaint, 1978), then parallel quickhull.
#pragma once

#include "kernels/geometry/construction.h"
#include "kernels/geometry/hull_2d_kernels.h"

namespace dynascope::geometry {

class ConvexHull2d : public Construction {
 public:
  static constexpr double kBytesPerPoint = 24;

  explicit ConvexHull2d(Executor& executor);

  void start(Cloud cloud) override { start(cloud, 2); }
  // Projects the points along an axis.
  void start(Cloud cloud, int axis);
  // With no cloud, only ring() gives the result.
  void start(Projection points, Index count);
  [[nodiscard]] bool is_finished() const override { return outside_.items().max_count == 0; }
  void take_round() override;
  void collect(IndexedMesh& mesh) override;

  // The strict corners found so far, anticlockwise.
  ConvexPolygon ring();

 private:
  [[nodiscard]] Hull2dView view() const { return {points_, beyond_.data(), furthest_.data()}; }

  Executor& executor_;
  Cloud cloud_;
  Projection points_{};
  Point left_{};
  Point right_{};
  Buffer<Segment> beyond_;
  Buffer<int> furthest_;
  WorkList outside_, spare_, corners_;
  Sorter sorter_;
};

}  // namespace dynascope::geometry
