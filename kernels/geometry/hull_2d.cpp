#include "kernels/geometry/hull_2d.h"

namespace dynascope::geometry {

ConvexHull2d::ConvexHull2d(Executor& executor)
    : executor_(executor),
      beyond_(executor),
      furthest_(executor),
      outside_(executor),
      spare_(executor),
      corners_(executor),
      sorter_(executor) {}

void ConvexHull2d::start(Cloud cloud, int axis) {
  cloud_ = cloud;
  start(projection(cloud.points, axis), cloud.count);
}

void ConvexHull2d::start(Projection points, Index count) {
  points_ = points;
  beyond_.reserve_uninitialised(count);
  furthest_.reserve_uninitialised(count);
  furthest_.fill_bytes(0xFF);
  const Extremes extremes = reduce(executor_, count, FindExtremes{points});
  FilterByExtremes filter{view(), {}, extremes.towards[0].point, extremes.towards[4].point};
  for (int k = 0; k < Extremes::kCount; ++k) filter.ring[k] = extremes.towards[k].place;
  left_ = filter.ring[0];
  right_ = filter.ring[4];
  const Items ends{left_ == right_ ? 1 : 2, filter.left, filter.right - filter.left};
  compact(executor_, {count}, filter, outside_.reset(count));
  compact(executor_, ends, PickEach{}, corners_.reset(outside_.size() + 2));
}

void ConvexHull2d::take_round() {
  const Items outside = outside_.items();
  // A sample goes first, so that most of the other points need no atomic write.
  constexpr Index kSample = 4096;
  if (outside.max_count > 16 * kSample)
    compact(executor_, {.max_count = kSample, .list = {outside.list.items}}, FindFurthest{view()}, {});
  compact(executor_, outside, FindFurthest{view()}, {});
  compact(executor_, outside, PickCorners{view()}, corners_.view());
  compact(executor_, outside, SplitEdges{view()}, spare_.reset(outside.max_count));
  std::swap(outside_, spare_);
  outside_.size();
}

ConvexPolygon ConvexHull2d::ring() {
  const Index count = corners_.size();
  for_each(executor_, count, KeyCorners{points_, corners_.view().items, left_, right_, sorter_.prepare(count)});
  return {sorter_.sort().values, static_cast<int>(count)};
}

void ConvexHull2d::collect(IndexedMesh& mesh) {
  const ConvexPolygon corners = ring();
  mesh.cloud = cloud_;
  mesh.dimensions = std::min(corners.count - 1, 2);
  const Index lines = corners.count > 2 ? corners.count : corners.count - 1;
  for_each(executor_, lines,
           WritePolygon{corners, mesh.lines.resize(lines), mesh.triangles.resize(std::max(corners.count - 2, 0))});
}

}  // namespace dynascope::geometry
