// The exact convex hull of points in space, by quickhull with many points inserted in each round. Its vertices are the
// strict corners. Coplanar points get their planar hull.
#pragma once

#include "kernels/geometry/hull_2d.h"
#include "kernels/geometry/hull_3d_kernels.h"

namespace dynascope::geometry {

class ConvexHull3d : public Construction {
 public:
  static constexpr double kBytesPerPoint = 20 + ConvexHull2d::kBytesPerPoint;
  // Including the collected result, and the buffers' spare capacity.
  static constexpr double kBytesPerCorner = 1100;

  explicit ConvexHull3d(Executor& executor);

  void start(Cloud cloud) override;
  [[nodiscard]] bool is_finished() const override {
    return is_flat_ ? flat_.is_finished() : outside_.items().max_count == 0;
  }
  void take_round() override;
  void collect(IndexedMesh& mesh) override;

 private:
  [[nodiscard]] Hull3dView view() const;
  void start_from(const Items& items);
  void make_room_for(Index edges);
  void insert_furthest();
  void drop_flat_vertices();

  Executor& executor_;
  Cloud cloud_;
  ConvexHull2d flat_;
  bool is_flat_ = false;
  int round_ = 0;
  Index edge_count_ = 0;
  Buffer<HalfEdge> halves_;
  Buffer<FaceState> states_;
  Buffer<std::uint64_t> reservations_;
  Buffer<int> faces_, lost_in_;
  Buffer<Hull3dCounters> counters_;
  WorkList outside_, spare_;
  Sorter sorter_;
};

}  // namespace dynascope::geometry
