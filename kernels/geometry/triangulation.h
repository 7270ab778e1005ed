// The Delaunay triangulation, by rounds of parallel insertion and flipping (Cao, Nanjappa, Gao and Tan, 2014).
//
// It starts from the hull. Each round adds twice as many points as the last, evenly spread along a Hilbert curve, and
// ends with the exact triangulation of those inserted so far. A new point walks from its neighbour's triangle, so
// waiting points need no relocation.
#pragma once

#include "kernels/geometry/hull_2d.h"
#include "kernels/geometry/insertion_kernels.h"

namespace dynascope::geometry {

class Triangulation {
 public:
  static constexpr double kBytesPerPoint = 196 + Sorter::kBytesPerItem + ConvexHull2d::kBytesPerPoint;

  explicit Triangulation(Executor& executor);

  // With `maps_cloud`, vertices() will be known.
  void start(Cloud cloud, bool maps_cloud);
  [[nodiscard]] bool has_all_points() const { return gap_ == 0 && waiting_.items().max_count == 0; }
  void insert_round();
  void insert_all() {
    while (!has_all_points()) insert_round();
  }

  // Flips until no edge is illegal, starting from those in edges_to_check(). Constrained edges are not flipped.
  [[nodiscard]] ListView edges_to_check() const { return flips_.input(); }
  void restore_delaunay(Index breadth, const int* edge_segments);

  // Below 2 there are no edges.
  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] Cloud cloud() const { return cloud_; }
  [[nodiscard]] TriangulationView view() const { return {{halves_.data()}, points_.data()}; }
  [[nodiscard]] const Container* containers() const { return containers_.data(); }
  // Each vertex's number in the cloud, and the reverse.
  [[nodiscard]] const int* labels() const { return labels_; }
  [[nodiscard]] const int* vertices() const { return vertices_.data(); }

 private:
  [[nodiscard]] Insertion insertion() const { return {view(), containers_.data(), marks_.data()}; }
  void sort_points();
  void seed(const ConvexPolygon& hull);

  Executor& executor_;
  Cloud cloud_;
  int dimensions_ = 0;
  bool maps_cloud_ = false;
  int gap_ = 0;  // the next round adds its odd multiples
  Sorter sorter_;
  int* labels_ = nullptr;  // owned by the sorter
  ConvexHull2d hull_;
  Buffer<Point> points_;
  Buffer<int> vertices_;
  Buffer<HalfEdge> halves_;
  Buffer<Container> containers_;
  Buffer<std::uint32_t> marks_;
  WorkList waiting_, located_;
  PersistentLoop flips_;
};

}  // namespace dynascope::geometry
