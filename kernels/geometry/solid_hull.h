// The exact convex hull of points in space, by quickhull with many points inserted in each round. Its vertices are the
// strict corners. Points that span less than space get the hull that they have in their plane.
#pragma once

#include "kernels/geometry/plane_hull.h"
#include "kernels/geometry/solid_hull_kernels.h"

namespace dynascope::geometry {

class SolidHull : public Construction {
 public:
  static constexpr double kBytesPerPoint = 20 + PlaneHull::kBytesPerPoint;
  // With the collected result, and the slack that growing leaves.
  static constexpr double kBytesPerCorner = 1100;

  explicit SolidHull(Executor& executor);

  void start(Cloud cloud) override;
  [[nodiscard]] bool is_finished() const override {
    return is_flat_ ? flat_.is_finished() : outside_.items().max_count == 0;
  }
  void take_round() override;
  void collect(Figure& figure) override;

 private:
  [[nodiscard]] SolidHullView view() const;
  void start_from(const Items& items);
  void make_room_for(Index edges);
  void insert_furthest();
  void drop_flat_vertices();

  Executor& executor_;
  Cloud cloud_;
  PlaneHull flat_;
  bool is_flat_ = false;
  int round_ = 0;
  Index edge_count_ = 0;
  Buffer<HalfEdge> halves_;
  Buffer<FaceState> states_;
  Buffer<std::uint64_t> claims_;
  Buffer<int> faces_, lost_in_;
  Buffer<SolidHullCounters> counters_;
  WorkList outside_, spare_;
  Sorter sorter_;
};

}  // namespace dynascope::geometry
