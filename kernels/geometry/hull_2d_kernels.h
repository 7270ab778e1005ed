// Quickhull in the plane, with every edge split in the same round.
#pragma once

#include "kernels/core/network.h"
#include "kernels/core/sort.h"
#include "kernels/core/work_list.h"
#include "kernels/geometry/predicates.h"

namespace dynascope::geometry {

// Two of the coordinates of an array of points.
struct Projection {
  const double* x;
  const double* y;
  int stride;

  HOST_DEVICE Point operator[](Index i) const { return {x[i * stride], y[i * stride]}; }
};

// Projected along an axis.
HOST_DEVICE Point projected(Double3 p, int axis) { return {p[(axis + 1) % 3], p[(axis + 2) % 3]}; }
inline Projection projection(const Double3* points, int axis) {
  return {&points->x + (axis + 1) % 3, &points->x + (axis + 2) % 3, 3};
}

// The furthest points in eight directions, anticlockwise from -x. Ties go to the last by x and y in that direction,
// and then to the first in the cloud, so those along x are strict corners.
struct Extremes {
  static constexpr int kCount = 8;
  struct Extreme {
    Point place{};
    int point = kNone;
  };
  Extreme towards[kCount];

  HOST_DEVICE static double reach(Point p, int direction) {
    const double reaches[] = {-p.x, -p.x - p.y, -p.y, p.x - p.y};
    return direction < 4 ? reaches[direction] : -reaches[direction - 4];
  }
  HOST_DEVICE void offer(int direction, const Extreme& other) {
    Extreme& own = towards[direction];
    const double lead = reach(other.place, direction) - reach(own.place, direction);
    if (own.point != kNone && lead < 0) return;
    const bool wins_tie =
        other.place == own.place ? other.point < own.point : (other.place < own.place) == (direction < 4);
    if (own.point == kNone || lead > 0 || wins_tie) own = other;
  }
  HOST_DEVICE void merge(const Extremes& other) {
    if (other.towards[0].point == kNone) return;
    UNROLL
    for (int k = 0; k < kCount; ++k) offer(k, other.towards[k]);
  }
};

struct FindExtremes {
  using Result = Extremes;
  Projection points;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    UNROLL
    for (int k = 0; k < Extremes::kCount; ++k) result.offer(k, {points[i], static_cast<int>(i)});
  }
};

struct Hull2dView {
  Projection points;
  Segment* beyond;  // the edge that a point is outside
  int* furthest;    // of the points outside the edge that starts at a corner

  [[nodiscard]] HOST_DEVICE bool place(int point, Point p, Segment edge, Point from, Point to) const {
    if (orientation(from, to, p) >= 0) return false;
    beyond[point] = edge;
    return true;
  }
};

// Drops the points inside the polygon of the extremes, and puts the rest below or above the line between the ends.
struct FilterByExtremes {
  Hull2dView hull;
  Point ring[Extremes::kCount];
  int left;
  int right;

  HOST_DEVICE Pick operator()(int i) const {
    const Point p = hull.points[i];
    bool is_inside = true;
    UNROLL
    for (int k = 0; k < Extremes::kCount; ++k) {
      const Point next = ring[(k + 1) % Extremes::kCount];
      is_inside = is_inside && (ring[k] == next || orientation(ring[k], next, p) > 0);
    }
    const bool stays = !is_inside && (hull.place(i, p, {left, right}, ring[0], ring[4]) ||
                                      hull.place(i, p, {right, left}, ring[4], ring[0]));
    return {stays ? i : kNone};
  }
};

// The comparison is exact, and ties go to the last by x and y, so the winner is a strict corner. An edge's entry needs
// no clearing: it is kNone or the edge's own end, which any point outside beats.
struct FindFurthest {
  Hull2dView hull;

  HOST_DEVICE Pick operator()(int i) const {
    const Segment edge = hull.beyond[i];
    const Point from = hull.points[edge.from];
    const Point to = hull.points[edge.to];
    const Point p = hull.points[i];
    for (int incumbent = atomic_read(hull.furthest[edge.from]);;) {
      if (incumbent != kNone) {
        const Point q = hull.points[incumbent];
        const int nearer = cross_sign(from, to, q, p);
        if (nearer > 0 || (nearer == 0 && (p == q ? incumbent <= i : p < q))) break;
      }
      const int found = atomic_replace(hull.furthest[edge.from], incumbent, i);
      if (found == incumbent) break;
      incumbent = found;
    }
    return {kNone};
  }
};

struct PickCorners {
  Hull2dView hull;

  HOST_DEVICE Pick operator()(int i) const { return {hull.furthest[hull.beyond[i].from] == i ? i : kNone}; }
};

struct SplitEdges {
  Hull2dView hull;

  HOST_DEVICE Pick operator()(int i) const {
    const Segment edge = hull.beyond[i];
    const int corner = hull.furthest[edge.from];
    const Point p = hull.points[i];
    const Point c = hull.points[corner];
    const bool stays = hull.place(i, p, {edge.from, corner}, hull.points[edge.from], c) ||
                       hull.place(i, p, {corner, edge.to}, c, hull.points[edge.to]);
    return {stays ? i : kNone};
  }
};

// Keys that put the corners in anticlockwise order: the lower chain by rising x, then the upper by falling x.
struct KeyCorners {
  Projection points;
  const int* corners;
  Point left;
  Point right;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    const Point p = points[corners[i]];
    const bool is_lower = p == left || orientation(left, right, p) < 0;
    const double x = is_lower ? p.x : -p.x;
    // Coordinates span few enough exponents to leave room for the chain's bit.
    const Index size = x == 0 ? 0 : elementary::bit_cast<Index>(std::fabs(x)) - (Index{800} << 52U);
    out.keys[i] = (is_lower ? 0 : std::uint64_t{1} << 63U) + (Index{1} << 62U) + (x < 0 ? -size : size);
    out.values[i] = corners[i];
  }
};

// A convex polygon, cut into triangles like a balanced tree: each corner but the first and the last is the tip of one.
struct ConvexPolygon {
  const int* corners;
  int count;

  // The positions in the polygon of the triangle with this tip.
  [[nodiscard]] HOST_DEVICE Int3 triangle(int tip) const {
    const int reach = tip & -tip;
    return {tip - reach, tip, min(tip + reach, count - 1)};
  }
  [[nodiscard]] HOST_DEVICE Int3 corners_at(Int3 places) const {
    return {corners[places.x], corners[places.y], corners[places.z]};
  }
};

struct WritePolygon {
  ConvexPolygon ring;
  Segment* lines;
  Int3* triangles;

  HOST_DEVICE void operator()(Index i) const {
    const auto place = static_cast<int>(i);
    lines[i] = {ring.corners[i], ring.corners[(i + 1) % ring.count]};
    if (place > 0 && place < ring.count - 1) triangles[i - 1] = ring.corners_at(ring.triangle(place));
  }
};

}  // namespace dynascope::geometry
