// One round of the 3D hull. Each face's furthest outside point reserves the edges of the faces visible from it; the
// winners replace those faces by a cone; and the points outside the old faces move to the new ones or are discarded.
//
// Two points whose faces share no edge cannot see each other's cones, so the surface is exactly convex after every
// round. No choice depends on the edges' numbers, which vary from run to run.
#pragma once

#include "kernels/core/sort.h"
#include "kernels/geometry/half_edges.h"
#include "kernels/geometry/hull_2d_kernels.h"
#include "kernels/geometry/reservations.h"

namespace dynascope::geometry {

// Kept for each half. A face is identified by the half that it was made with, which starts at its newest corner.
struct alignas(16) FaceState {
  std::uint64_t furthest_key;  // the height and the tie-break of the furthest outside point
  int replaced_in;             // the round
  int replaced_by;             // the first face of the cone
};

struct Hull3dCounters {
  std::uint64_t widest;  // the highest priority among points with too many visible faces to reserve
  int edges;
};

struct Hull3dView {
  const Double3* points;
  HalfEdges edges;
  FaceState* states;
  int* faces;  // one that each point sees
  Hull3dCounters* counters;
  Reservations reservations;

  [[nodiscard]] HOST_DEVICE Height height(int half, Double3 p) const {
    return height_above(points[edges[half].origin], points[edges.end(half)], points[edges[half].apex], p);
  }
  // Of equal points the first wins.
  [[nodiscard]] HOST_DEVICE static std::uint32_t tie_break(int point) { return ~static_cast<std::uint32_t>(point); }

  // Assigns the point to the face if it is outside it. An estimated height suffices, since any outside point may be
  // inserted next.
  [[nodiscard]] HOST_DEVICE bool try_assign(int face, int point, Double3 p) const {
    const Height above = height(face, p);
    if (above.sign <= 0) return false;
    faces[point] = face;
    const std::uint64_t furthest_key =
        elementary::bit_cast<std::uint64_t>(std::fabs(above.estimate)) >> 32U << 32U | tie_break(point);
    if (atomic_read(states[face].furthest_key) < furthest_key) atomic_max(states[face].furthest_key, furthest_key);
    return true;
  }
};

// Finds the next corner of the first tetrahedron: a point well away from the `known` corners and, exactly, not in
// their span.
struct FindCorner {
  struct Result {
    Double3 score;
    Double3 place;
    int point = kNone;

    HOST_DEVICE void merge(const Result& other) {
      if (other.point == kNone) return;
      bool wins = point == kNone || other.point < point;
      for (int k = 2; k >= 0 && point != kNone; --k)
        wins = other.score[k] == score[k] ? wins : other.score[k] > score[k];
      if (wins) *this = other;
    }
  };
  const Double3* points;
  Items items;
  int known;
  Double3 corners[3];

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const int point = items[i];
    const Double3 p = points[point];
    const auto [a, b, c] = corners;
    if (known == 0) result.merge({p * -1, p, point});
    if (known == 1 && !(p == a)) result.merge({p, p, point});
    if (known == 2 && normal_axis(a, b, p) != kNone) {
      const Double3 normal = cross(b - a, p - a);
      result.merge({{dot(normal, normal)}, p, point});
    }
    if (known < 3) return;
    const Height above = height_above(a, b, c, p);
    if (above.sign != 0) result.merge({{std::fabs(above.estimate)}, p, point});
  }

  // An axis along which the triangle is not seen edge on; kNone if it is flat.
  HOST_DEVICE static int normal_axis(Double3 a, Double3 b, Double3 c) {
    for (int axis = 2; axis >= 0; --axis) {
      if (orientation(projected(a, axis), projected(b, axis), projected(c, axis)) != 0) return axis;
    }
    return kNone;
  }
};

struct AssignToTetrahedron {
  Hull3dView hull;
  int faces[4];

  HOST_DEVICE Pick operator()(int point) const {
    const Double3 p = hull.points[point];
    UNROLL
    for (const int face : faces) {
      if (hull.try_assign(face, point, p)) return {point};
    }
    return {kNone};
  }
};

struct PickFurthest {
  Hull3dView hull;

  HOST_DEVICE Pick operator()(int point) const {
    return {static_cast<std::uint32_t>(hull.states[hull.faces[point]].furthest_key) == Hull3dView::tie_break(point)
                ? point
                : kNone};
  }
};

struct ReserveVisibleFaces {
  static constexpr int kMaxFaces = 64;
  Hull3dView hull;

  HOST_DEVICE Pick operator()(int point) const {
    const HalfEdges edges = hull.edges;
    const Double3 p = hull.points[point];
    int entered[kMaxFaces];  // each visible face, by the half that it was reached through
    entered[0] = hull.faces[point];
    for (int done = 0, found = 1; done < found; ++done) {
      int half = entered[done];
      for (int side = 0; side < 3; ++side, half = edges[half].next) {
        if (side == 0 && done > 0) continue;
        hull.reservations.reserve(half, point);
        if (hull.height(twin(half), p).sign <= 0) continue;
        const HalfEdge beyond = edges[twin(half)];
        bool is_new = true;
        for (int k = 0; k < found; ++k)
          is_new &= entered[k] != twin(half) && entered[k] != beyond.next && entered[k] != beyond.previous;
        if (!is_new) continue;
        if (found == kMaxFaces) {
          hull.reservations.withdraw(point);
          atomic_max(hull.counters->widest, hull.reservations.priority(point));
          return {kNone};
        }
        entered[found++] = twin(half);
      }
    }
    return {kNone};
  }
};

struct BuildCones {
  Hull3dView hull;

  // A point with too many visible faces is inserted alone, in an odd round.
  [[nodiscard]] HOST_DEVICE bool has_won(int point) const {
    const std::uint64_t widest = hull.counters->widest;
    if (hull.reservations.round % 2 == 1 && hull.reservations.is_current(widest))
      return Reservations::job_of(widest) == point;
    return hull.reservations.has_won(point);
  }

  HOST_DEVICE Pick operator()(int point) const {
    if (!has_won(point)) return {kNone};
    const HalfEdges edges = hull.edges;
    const Double3 p = hull.points[point];
    // A cone needs at most three more edges than lie inside its horizon.
    const int cone = 2 * atomic_add(hull.counters->edges, 3);
    HalfEdgeStack to_visit{edges};
    HalfEdgeStack horizon{edges};
    HalfEdgeStack spare{edges};
    const auto enter = [&](int half) {
      const HalfEdge here = edges[half];
      hull.states[half] = hull.states[here.next] = hull.states[here.previous] = {0, hull.reservations.round, cone};
      to_visit.push(here.previous);
      to_visit.push(here.next);
    };
    // Depth first, which meets the horizon's edges in order.
    enter(hull.faces[point]);
    to_visit.push(hull.faces[point]);
    while (!to_visit.is_empty()) {
      const int half = to_visit.pop();
      if (hull.states[twin(half)].replaced_in == hull.reservations.round) {
        if (half % 2 == 0) spare.push(half);
      } else if (hull.height(twin(half), p).sign > 0) {
        enter(twin(half));
        spare.push(half);
      } else {
        horizon.push(half);
      }
    }
    spare.push(cone + 4);
    spare.push(cone + 2);
    for (int later = cone; !horizon.is_empty();) {
      const int half = horizon.pop();
      const int spoke = horizon.is_empty() ? cone : spare.pop();
      edges.link({spoke, half, twin(later)}, {point, edges[half].origin, edges.end(half)});
      later = spoke;
    }
    while (!spare.is_empty()) {
      const int half = spare.pop();
      edges.leave_open(half, kNone);
      edges.leave_open(twin(half), kNone);
    }
    return {kNone};
  }
};

struct MoveToCones {
  Hull3dView hull;

  HOST_DEVICE Pick operator()(int point) const {
    const FaceState& state = hull.states[hull.faces[point]];
    if (state.replaced_in != hull.reservations.round) return {point};
    const Double3 p = hull.points[point];
    const int first = state.replaced_by;
    if (p == hull.points[hull.edges[first].origin]) return {kNone};
    for (int face = first; !hull.try_assign(face, point, p);) {
      face = twin(hull.edges[face].previous);
      if (face == first) return {kNone};
    }
    return {point};
  }
};

// A vertex is a strict corner if at least three of its edges are creases.
struct CountCreases {
  Hull3dView hull;
  int* creases;  // from 0; a vertex gets 1, and 2 for each crease

  HOST_DEVICE void operator()(Index i) const {
    const auto half = static_cast<int>(i);
    if (!hull.edges.is_inner(half)) return;
    int& count = creases[hull.edges[half].origin];
    atomic_or(reinterpret_cast<std::uint32_t&>(count), 1);
    if (hull.height(half, hull.points[hull.edges[twin(half)].apex]).sign != 0) atomic_add(count, 2);
  }
};

struct PickVertices {
  const int* creases;
  bool strict;  // or else those that are not

  HOST_DEVICE Pick operator()(int point) const {
    return {creases[point] > 0 && (creases[point] > 2 * 3) == strict ? point : kNone};
  }
};

// Each face, by the half that starts at its lowest corner.
struct PickFaces {
  HalfEdges edges;

  HOST_DEVICE Pick operator()(int half) const {
    return {edges[half].origin < min(edges[half].apex, edges.end(half)) ? half : kNone};
  }
};

struct KeyFaces {
  HalfEdges edges;
  const int* halves;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    out.keys[i] = static_cast<std::uint64_t>(edges[halves[i]].origin) << Reservations::kJobBits | edges.end(halves[i]);
    out.values[i] = halves[i];
  }
};

struct WriteFaces {
  HalfEdges edges;
  const int* halves;
  Int3* triangles;

  HOST_DEVICE void operator()(Index i) const {
    triangles[i] = {edges[halves[i]].origin, edges.end(halves[i]), edges[halves[i]].apex};
  }
};

}  // namespace dynascope::geometry
