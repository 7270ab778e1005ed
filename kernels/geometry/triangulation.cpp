#include "kernels/geometry/triangulation.h"

#include <bit>

#include "kernels/geometry/measure_kernels.h"

namespace dynascope::geometry {

Triangulation::Triangulation(Executor& executor)
    : executor_(executor),
      sorter_(executor),
      hull_(executor),
      points_(executor),
      vertices_(executor),
      halves_(executor),
      containers_(executor),
      marks_(executor),
      waiting_(executor),
      located_(executor),
      flips_(executor) {}

void Triangulation::sort_points() {
  const Index count = cloud_.count;
  const Extent extent = reduce(executor_, count, FindExtent{cloud_.points});
  const double side = std::max({extent.high.x - extent.low.x, extent.high.y - extent.low.y, 1e-100});
  for_each(
      executor_, count,
      HilbertKeys{cloud_.points, project_xy(extent.low), (1U << HilbertKeys::kBits) / side, sorter_.prepare(count)});
  labels_ = sorter_.sort(2 * HilbertKeys::kBits).values;
  points_.reserve_uninitialised(count);
  if (maps_cloud_) vertices_.reserve_uninitialised(count);
  for_each(executor_, count,
           GatherPoints{cloud_.points, labels_, points_.data(), maps_cloud_ ? vertices_.data() : nullptr});
}

void Triangulation::seed(const ConvexPolygon& hull) {
  const Index count = cloud_.count;
  halves_.reserve_uninitialised(6 * count);
  marks_.reserve_uninitialised(6 * count);
  containers_.reserve_uninitialised(count);
  executor_.fill(halves_.data(), 0xFF, 6 * count * sizeof(HalfEdge));
  executor_.fill(marks_.data(), 0, 6 * count * sizeof(std::uint32_t));
  // A round's flips share no triangle, and each adds four edges to check.
  flips_.reset(6 * count, 6 * count);
  compact(executor_, {hull.count}, SeedTriangles{view().edges, hull, containers_.data()}, edges_to_check());
  restore_delaunay(hull.count, nullptr);
}

void Triangulation::start(Cloud cloud, bool maps_cloud) {
  cloud_ = cloud;
  maps_cloud_ = maps_cloud;
  sort_points();
  hull_.start({&points_.data()->x, &points_.data()->y, 2}, cloud.count);
  hull_.finish();
  const ConvexPolygon hull = hull_.ring();
  dimensions_ = std::min(hull.count - 1, 2);
  gap_ = 0;
  waiting_.reset(0);
  if (dimensions_ < 2) return;
  seed(hull);
  gap_ = static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(cloud.count - 1)));
  compact(executor_, {1}, PickEach{}, waiting_.reset(1));
}

void Triangulation::insert_round() {
  const auto count = static_cast<int>(cloud_.count);
  const Items offered{gap_ == 0 ? 0 : ceil_div(count - gap_, 2 * gap_), gap_, 2 * gap_};
  const Index most = waiting_.items().max_count + offered.max_count;
  LocatePoints locate{insertion(), labels_, maps_cloud_ ? vertices_.data() : nullptr, 0, count};
  compact(executor_, waiting_.items(), locate, located_.reset(most));
  locate.neighbour_gap = std::exchange(gap_, gap_ / 2);
  compact(executor_, offered, locate, located_.view());
  compact(executor_, located_.items(), PickLosers{insertion()}, waiting_.reset(most));
  compact(executor_, located_.items(), SplitTriangles{insertion()}, edges_to_check());
  restore_delaunay(3 * most, nullptr);
  waiting_.size();
}

void Triangulation::restore_delaunay(Index breadth, const int* edge_segments) {
  flips_.run(breadth, FindIllegalEdges{insertion(), edge_segments}, FlipEdges{insertion()});
}

}  // namespace dynascope::geometry
