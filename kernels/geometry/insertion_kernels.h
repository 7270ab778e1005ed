// The steps of a round of Delaunay insertion: find each point's triangle, split the triangles, and flip the edges.
//
// Points are numbered along a Hilbert curve, and point v owns the edges 3v, 3v + 1 and 3v + 2.
#pragma once

#include "kernels/core/random.h"
#include "kernels/geometry/half_edges.h"
#include "kernels/geometry/hull_2d_kernels.h"

namespace dynascope::geometry {

struct HilbertKeys {
  static constexpr int kBits = 28;
  const Double3* points;
  Point low;
  double scale;  // to cells of the curve
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    constexpr double kLast = (1U << kBits) - 1;
    auto x = static_cast<std::uint32_t>(min((points[i].x - low.x) * scale, kLast));
    auto y = static_cast<std::uint32_t>(min((points[i].y - low.y) * scale, kLast));
    std::uint64_t key = 0;
    for (int bit = kBits - 1; bit >= 0; --bit) {
      const std::uint32_t right = x >> bit & 1U;
      const std::uint32_t upper = y >> bit & 1U;
      key = key << 2U | (3 * right ^ upper);
      // The lower quadrants are mirrored in a diagonal: the left one in x = y, and the right one in the other.
      const std::uint32_t change = ((x ^ y) ^ -right) & (upper - 1);
      x ^= change;
      y ^= change;
    }
    out.keys[i] = key;
    out.values[i] = static_cast<int>(i);
  }
};

struct GatherPoints {
  const Double3* cloud;
  const int* labels;
  Point* points;
  int* vertices;

  HOST_DEVICE void operator()(Index i) const {
    points[i] = project_xy(cloud[labels[i]]);
    if (vertices != nullptr) vertices[labels[i]] = static_cast<int>(i);
  }
};

// Where a walk ended.
struct Location {
  int half;    // of the triangle that holds the point; kNone outside the hull
  int on;      // a side of it that the point lies on, or kNone
  int vertex;  // a corner of it that the point equals, or kNone
};

struct TriangulationView {
  HalfEdges edges;
  const Point* points;

  // A stochastic walk from an inner half-edge. It chooses at random between two exits, so it terminates in a
  // constrained triangulation too.
  [[nodiscard]] HOST_DEVICE Location locate(int half, Point p) const {
    Point a = points[edges[half].origin];
    Point b = points[edges.end(half)];
    int side = orientation(a, b, p);
    if (side < 0) {
      half = twin(half);
      const Point former = a;
      a = b;
      b = former;
    }
    for (std::uint32_t coin = 1;; coin = coin * 1664525U + 1013904223U, side = 1) {
      const HalfEdge here = edges[half];
      if (here.apex == kNone) return {kNone, kNone, kNone};
      const Point c = points[here.apex];
      const int of_next = orientation(b, c, p);
      const int of_previous = orientation(c, a, p);
      if (of_next < 0 && (of_previous >= 0 || coin >> 31U == 0)) {
        half = twin(here.next);
        a = c;
      } else if (of_previous < 0) {
        half = twin(here.previous);
        b = c;
      } else if (of_previous == 0) {
        if (side == 0) return {half, half, here.origin};
        return {half, here.previous, of_next == 0 ? here.apex : kNone};
      } else if (of_next == 0) {
        return {half, here.next, side == 0 ? edges.end(half) : kNone};
      } else {
        return {half, side == 0 ? half : kNone, kNone};
      }
    }
  }
};

// A flip request queues an edge for the Delaunay test. One may come from each side and one from the edge itself, and
// their values differ.
HOST_DEVICE int request_from(int half) { return 2 * half; }
HOST_DEVICE int request_to_retry(int edge) { return 4 * edge + 1; }
HOST_DEVICE int request_edge(int request) { return request >> 2; }

// A point's containing triangle and, if the point is on the hull, which side it is on, counted from that half-edge.
struct Container {
  static constexpr unsigned kInside = 3;
  std::uint32_t packed;

  [[nodiscard]] HOST_DEVICE int triangle() const { return static_cast<int>(packed / 4); }
  [[nodiscard]] HOST_DEVICE unsigned boundary_side() const { return packed % 4; }
};

// Triangulates the hull. Its corner v owns the boundary edge 3v, and 3v + 1 as the base of its triangle.
struct SeedTriangles {
  HalfEdges edges;
  ConvexPolygon ring;
  Container* first_container;  // where the first point starts its walk

  // The half from place `from` to place `to`, in the triangle that has them in that order.
  [[nodiscard]] HOST_DEVICE int side(int from, int to) const {
    if (to == from + 1) return 6 * ring.corners[from];
    int reach = 1;
    while (2 * reach < to - from) reach *= 2;
    return twin(6 * ring.corners[from + reach] + 2);
  }

  HOST_DEVICE Pick operator()(int place) const {
    const int last = ring.count - 1;
    edges.leave_open(twin(6 * ring.corners[place]), ring.corners[place == last ? 0 : place + 1]);
    if (place == 0) *first_container = {4U * side(0, 1)};
    if (place == 0 || place == last) return {kNone};
    const Int3 at = ring.triangle(place);
    const int base = at.x == 0 && at.z == last ? 6 * ring.corners[last] : twin(side(at.x, at.z));
    edges.link({side(at.x, at.y), side(at.y, at.z), base}, ring.corners_at(at));
    return {request_from(base)};
  }
};

struct Insertion {
  TriangulationView mesh;
  Container* containers;
  // One for each half-edge. Between rounds of flips, a triangle's mark is the highest priority among the points in it.
  std::uint32_t* marks;

  // Priorities are unique, and above any request or round. They are hashed so that a cluster is not inserted in sorted
  // order.
  HOST_DEVICE static std::uint32_t priority(int point) {
    const std::uint32_t mixed = point * 0x9E3779B1U & 0x7FFFFFFFU;
    return ((mixed ^ mixed >> 15U) * 0x2C1B3C6DU) | 0x80000000U;
  }
  [[nodiscard]] HOST_DEVICE bool has_won(int point) const {
    return atomic_read(marks[containers[point].triangle()]) == priority(point);
  }

  ALWAYS_INLINE void prefetch(int half) const {
    __builtin_prefetch(&mesh.edges[half]);
    __builtin_prefetch(marks + half);
  }
  ALWAYS_INLINE void prefetch_triangle(int half) const {
    prefetch(mesh.edges[half].next);
    prefetch(mesh.edges[half].previous);
  }
};

// Locates each point and reserves its triangle, or merges the point with an equal vertex.
struct LocatePoints {
  Insertion insertion;
  int* labels;    // each vertex's number in the cloud
  int* vertices;  // the reverse; null if it is not needed
  // A point starts from the triangle of its neighbour on the curve from the last round, or else from its own.
  int neighbour_gap;
  int count;

  [[nodiscard]] HOST_DEVICE int first_half(int i) const {
    const bool looks_back = (i & 2 * neighbour_gap) != 0 || i + neighbour_gap >= count;
    return insertion.containers[looks_back ? i - neighbour_gap : i + neighbour_gap].triangle();
  }

  ALWAYS_INLINE void prefetch(int far, int near) const {
    __builtin_prefetch(insertion.mesh.points + far);
    insertion.prefetch(first_half(far));
    insertion.prefetch_triangle(first_half(near));
  }

  HOST_DEVICE Pick operator()(int i) const {
    const HalfEdges edges = insertion.mesh.edges;
    const Location found = insertion.mesh.locate(first_half(i), insertion.mesh.points[i]);
    int half = found.half;
    // Points on one edge all take the same side of it. The flat triangle that one leaves there is then flipped away.
    const bool is_on_boundary = found.on != kNone && !edges.is_inner(twin(found.on));
    if (found.on != kNone && !is_on_boundary) half = found.on & ~1;
    half = edges.triangle(half);
    unsigned side = Container::kInside;
    if (is_on_boundary) side = (found.on != half ? 1 : 0) + (found.on == edges[half].previous ? 1 : 0);
    insertion.containers[i] = {4U * half + side};
    if (found.vertex == kNone) {
      atomic_max(insertion.marks[half], Insertion::priority(i));
      return {i};
    }
    if (found.vertex != i) {
      atomic_min(labels[found.vertex], labels[i]);
      if (vertices != nullptr) vertices[labels[i]] = found.vertex;
    }
    return {kNone};
  }
};

struct PickLosers {
  Insertion insertion;

  HOST_DEVICE Pick operator()(int i) const { return {insertion.has_won(i) ? kNone : i}; }
};

struct SplitTriangles {
  Insertion insertion;

  HOST_DEVICE Picks<3> operator()(int v) const {
    if (!insertion.has_won(v)) return {kNone, kNone, kNone};
    const HalfEdges edges = insertion.mesh.edges;
    const Container container = insertion.containers[v];
    int ab = container.triangle();
    atomic_write(insertion.marks[ab], 0U);
    for (unsigned turn = 0; turn < container.boundary_side() % Container::kInside; ++turn) ab = edges[ab].next;
    const auto [a, c, bc, ca] = edges[ab];
    const int b = edges[bc].origin;
    const int va = 6 * v;
    const int vb = va + 2;
    const int vc = va + 4;
    edges.link({bc, twin(vc), vb}, {b, c, v});
    if (container.boundary_side() == Container::kInside) {
      edges.link({ab, twin(vb), va}, {a, b, v});
      edges.link({ca, twin(va), vc}, {c, a, v});
    } else {
      edges.link({ca, ab, vc}, {c, a, v});
      edges.leave_open(twin(ab), v);
      edges.leave_open(twin(vb), b);
    }
    return {request_from(ab), request_from(bc), request_from(ca)};
  }

  ALWAYS_INLINE void prefetch(int far, int near) const {
    insertion.prefetch(insertion.containers[far].triangle());
    // Another thread may be changing the triangle of a point that lost.
    if (!insertion.has_won(near)) return;
    insertion.prefetch_triangle(insertion.containers[near].triangle());
    __builtin_prefetch(&insertion.mesh.edges[6 * near + 5]);
  }
};

// An illegal edge's first mark is one of its requests, and the others are then ignored. Its second is the last round in
// which an illegal neighbour had a higher priority.
struct FindIllegalEdges {
  Insertion insertion;
  const int* edge_segments;  // not 0 on a constraint; null if there are none

  HOST_DEVICE static std::uint32_t priority(int edge) { return edge * 0x9E3779B1U; }

  HOST_DEVICE Pick operator()(int request, int round) const {
    const int edge = request_edge(request);
    const Point* points = insertion.mesh.points;
    const HalfEdge left = insertion.mesh.edges[2 * edge];
    const HalfEdge right = insertion.mesh.edges[2 * edge + 1];
    if (left.apex == kNone || right.apex == kNone || (edge_segments != nullptr && edge_segments[edge] != 0) ||
        !is_illegal(points[left.origin], points[right.origin], points[left.apex], points[right.apex])) {
      return {kNone};
    }
    atomic_write<std::uint32_t>(insertion.marks[2 * edge], request);
    const int around[] = {left.next, left.previous, right.next, right.previous};
    UNROLL
    for (const int half : around) {
      if (priority(half / 2) < priority(edge)) atomic_write<std::uint32_t>(insertion.marks[half | 1], round);
    }
    return {request};
  }

  ALWAYS_INLINE void prefetch(int far, int near) const {
    const auto [edges, points] = insertion.mesh;
    insertion.prefetch(2 * request_edge(far));
    for (const int half : {2 * request_edge(near), 2 * request_edge(near) + 1}) {
      __builtin_prefetch(points + edges[half].origin);
      __builtin_prefetch(points + edges[half].apex);
    }
  }
};

struct FlipEdges {
  Insertion insertion;

  HOST_DEVICE Picks<4> operator()(int request, int round) const {
    const int edge = request_edge(request);
    if (static_cast<int>(insertion.marks[2 * edge]) != request) return {kNone, kNone, kNone, kNone};
    if (static_cast<int>(insertion.marks[2 * edge + 1]) == round) return {request_to_retry(edge), kNone, kNone, kNone};
    const HalfEdges edges = insertion.mesh.edges;
    const auto [a, c, bc, ca] = edges[2 * edge];
    const auto [b, d, ad, db] = edges[2 * edge + 1];
    edges.link({2 * edge, ca, ad}, {d, c, a});
    edges.link({2 * edge + 1, db, bc}, {c, d, b});
    return {request_from(bc), request_from(ca), request_from(ad), request_from(db)};
  }

  ALWAYS_INLINE void prefetch(int far, int /*near*/) const { insertion.prefetch(2 * request_edge(far)); }
};

}  // namespace dynascope::geometry
