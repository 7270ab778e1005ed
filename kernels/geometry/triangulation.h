// The Delaunay triangulation, by rounds of parallel insertion and flipping (Cao, Nanjappa, Gao and Tan, 2014).
//
// It starts from the hull. Each round offers twice as many points as the last, evenly spread along a Hilbert curve, and
// ends with the exact triangulation of those that are in. A new point walks from its neighbour's triangle, so no point
// is moved about while it waits.
#pragma once

#include "kernels/geometry/insertion_kernels.h"
#include "kernels/geometry/plane_hull.h"

namespace dynascope::geometry {

class Triangulation {
 public:
  static constexpr double kBytesPerPoint = 196 + Sorter::kBytesPerItem + PlaneHull::kBytesPerPoint;

  explicit Triangulation(Executor& executor);

  // With `maps_cloud`, vertices() will be known.
  void start(Cloud cloud, bool maps_cloud);
  [[nodiscard]] bool has_all_points() const { return gap_ == 0 && waiting_.items().max_count == 0; }
  void insert_round();
  void insert_all() {
    while (!has_all_points()) insert_round();
  }

  // Flips until no edge is illegal, starting from those in edges_to_check(). Fenced edges stay.
  [[nodiscard]] ListView edges_to_check() const { return flips_.input(); }
  void restore_delaunay(Index breadth, const int* fences);

  // Below 2 there are no edges.
  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] Cloud cloud() const { return cloud_; }
  [[nodiscard]] Plane plane() const { return {{halves_.data()}, points_.data()}; }
  [[nodiscard]] const Home* homes() const { return homes_.data(); }
  // Each vertex's number in the cloud, and the reverse.
  [[nodiscard]] const int* labels() const { return labels_; }
  [[nodiscard]] const int* vertices() const { return vertices_.data(); }

 private:
  [[nodiscard]] Insertion insertion() const { return {plane(), homes_.data(), marks_.data()}; }
  void sort_points();
  void seed(const Ring& hull);

  Executor& executor_;
  Cloud cloud_;
  int dimensions_ = 0;
  bool maps_cloud_ = false;
  int gap_ = 0;  // the next round offers its odd multiples
  Sorter sorter_;
  int* labels_ = nullptr;  // the sorter's
  PlaneHull hull_;
  Buffer<Point> points_;
  Buffer<int> vertices_;
  Buffer<HalfEdge> halves_;
  Buffer<Home> homes_;
  Buffer<std::uint32_t> marks_;
  WorkList waiting_, bidding_;
  PersistentLoop flips_;
};

}  // namespace dynascope::geometry
