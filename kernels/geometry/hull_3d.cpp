#include "kernels/geometry/hull_3d.h"

#include <array>

namespace dynascope::geometry {

ConvexHull3d::ConvexHull3d(Executor& executor)
    : executor_(executor),
      flat_(executor),
      halves_(executor),
      states_(executor),
      reservations_(executor),
      faces_(executor),
      lost_in_(executor),
      counters_(executor, 1),
      outside_(executor),
      spare_(executor),
      sorter_(executor) {}

Hull3dView ConvexHull3d::view() const {
  return {cloud_.points, {halves_.data()}, states_.data(),
          faces_.data(), counters_.data(), {reservations_.data(), lost_in_.data(), round_}};
}

void ConvexHull3d::make_room_for(Index edges) {
  if (edges <= reservations_.size()) return;
  const Index room = std::min(edges + edges / 2 + 4096, 3 * cloud_.count);
  halves_.grow_to(2 * room);
  states_.grow_to(2 * room);
  reservations_.grow_to(room);
}

void ConvexHull3d::start(Cloud cloud) {
  cloud_ = cloud;
  faces_.reserve_uninitialised(cloud.count);
  lost_in_.reserve_uninitialised(cloud.count);
  start_from({cloud.count});
}

void ConvexHull3d::start_from(const Items& items) {
  FindCorner search{cloud_.points, items};
  std::array<FindCorner::Result, 4> corners;
  for (; search.known < 4; ++search.known) {
    corners[search.known] = reduce(executor_, items.max_count, search);
    if (corners[search.known].point == kNone) break;
    if (search.known < 3) search.corners[search.known] = corners[search.known].place;
  }
  const auto [a, b, c] = search.corners;
  is_flat_ = search.known < 4;
  if (is_flat_) {
    // Do not project a line along itself.
    const int along_line = a.x == b.x && a.y == b.y ? 0 : 2;
    return flat_.start(cloud_, search.known == 3 ? FindCorner::normal_axis(a, b, c) : along_line);
  }
  if (height_above(a, b, c, corners[3].place).sign > 0) std::swap(corners[0], corners[1]);
  const auto [p, q, r, s] = std::array{corners[0].point, corners[1].point, corners[2].point, corners[3].point};
  // The edges are pq, qr, rp, and from s to each of p, q and r.
  std::array<HalfEdge, 12> halves{};
  const HalfEdges tetrahedron{halves.data()};
  tetrahedron.link({0, 2, 4}, {p, q, r});
  tetrahedron.link({8, 1, 7}, {s, q, p});
  tetrahedron.link({10, 3, 9}, {s, r, q});
  tetrahedron.link({6, 5, 11}, {s, p, r});
  round_ = 0;
  make_room_for(edge_count_ = 6);
  halves_.assign(halves);
  counters_.assign(std::array{Hull3dCounters{.edges = 6}});
  states_.fill_bytes(0);
  reservations_.fill_bytes(0);
  lost_in_.fill_bytes(0);
  compact(executor_, items, AssignToTetrahedron{view(), {0, 8, 10, 6}}, outside_.reset(items.max_count));
  outside_.size();
}

void ConvexHull3d::insert_furthest() {
  const Items outside = outside_.items();
  // At most one point for each face, and the cones of two points never meet.
  const Index most = std::min(outside.max_count, edge_count_);
  make_room_for(edge_count_ + 3 * std::min(most, edge_count_ / 3));
  ++round_;
  compact(executor_, outside, PickFurthest{view()}, spare_.reset(most));
  compact(executor_, spare_.items(), ReserveVisibleFaces{view()}, {});
  compact(executor_, spare_.items(), BuildCones{view()}, {});
  compact(executor_, outside, MoveToCones{view()}, spare_.reset(outside.max_count));
  std::swap(outside_, spare_);
  outside_.size();
  edge_count_ = counters_.to_host()[0].edges;
}

// A later point may leave an earlier one inside a facet or on an edge. Rebuilding from the strict corners alone removes
// those.
void ConvexHull3d::drop_flat_vertices() {
  int* creases = lost_in_.data();
  lost_in_.fill_bytes(0);
  for_each(executor_, 2 * edge_count_, CountCreases{view(), creases});
  compact(executor_, {cloud_.count}, PickVertices{creases, false}, spare_.reset(edge_count_));
  if (spare_.size() == 0) return;
  compact(executor_, {cloud_.count}, PickVertices{creases, true}, spare_.reset(edge_count_));
  spare_.size();
  for (start_from(spare_.items()); !is_finished();) insert_furthest();
}

void ConvexHull3d::take_round() {
  if (is_flat_) return flat_.take_round();
  insert_furthest();
  if (is_finished()) drop_flat_vertices();
}

void ConvexHull3d::collect(IndexedMesh& mesh) {
  if (is_flat_) return flat_.collect(mesh);
  const HalfEdges edges{halves_.data()};
  compact(executor_, {2 * edge_count_}, PickFaces{edges}, spare_.reset(edge_count_));
  const Index count = spare_.size();
  for_each(executor_, count, KeyFaces{edges, spare_.view().items, sorter_.prepare(count)});
  for_each(executor_, count,
           WriteFaces{edges, sorter_.sort(2 * Reservations::kJobBits).values, mesh.triangles.resize(count)});
  mesh.cloud = cloud_;
  mesh.dimensions = 3;
  mesh.lines.resize(0);
}

}  // namespace dynascope::geometry
