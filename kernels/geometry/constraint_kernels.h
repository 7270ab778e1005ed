// Inserts constraint segments into a triangulation. As in Qi, Cao and Tan (2013), the segments reserve the triangles
// that they cross, and those with no conflict are inserted together. Each retriangulates its cavity in one pass, and
// flips restore the Delaunay property.
#pragma once

#include "kernels/geometry/insertion_kernels.h"
#include "kernels/geometry/reservations.h"

namespace dynascope::geometry {

// The part of a segment that is not yet inserted, from one vertex to another.
struct Subsegment {
  int from;
  int to;
  int half;  // an inner half-edge near `from`; after FollowEdges, the one from there in the first triangle crossed
};

struct ConstraintEdges {
  TriangulationView mesh;
  Subsegment* subsegments;
  int* edge_segments;  // on each edge, 1 + the last segment that runs along it
  // Optional: a key for each segment, and on each edge the exclusive or of its segments' keys.
  const std::uint64_t* keys;
  std::uint64_t* edge_keys;

  HOST_DEVICE void constrain(int half, int segment) const {
    atomic_max(edge_segments[half / 2], segment + 1);
    if (keys != nullptr) atomic_xor(edge_keys[half / 2], keys[segment]);
  }

  // Calls visit(half, side) for each triangle after the first, up to the next vertex on the subsegment, which it
  // returns. The half is the one that was crossed, and `side` is the side of the subsegment that its apex is on.
  template <class Visit>
  HOST_DEVICE int cross(int segment, Visit visit) const {
    const Subsegment subsegment = subsegments[segment];
    const Point a = mesh.points[subsegment.from];
    const Point b = mesh.points[subsegment.to];
    for (int half = twin(mesh.edges[subsegment.half].next);;) {
      const HalfEdge here = mesh.edges[half];
      const int side = orientation(a, b, mesh.points[here.apex]);
      visit(half, side);
      if (side == 0) return here.apex;
      half = twin(side < 0 ? here.previous : here.next);
    }
  }
};

struct StartSubsegments {
  const Segment* segments;
  const int* vertices;
  const Container* containers;
  int count;  // of points
  Subsegment* subsegments;

  HOST_DEVICE void operator()(Index i) const {
    const int from = vertices[segments[i].from];
    // Odd points were the last to find their homes, so theirs are still near.
    subsegments[i] = {from, vertices[segments[i].to], containers[min(from | 1, count - 1)].triangle()};
  }
};

// Constrains the existing edges that a subsegment starts along, and picks it if it then enters a triangle.
struct FollowEdges {
  ConstraintEdges constraint_edges;

  HOST_DEVICE Pick operator()(int segment) const {
    const HalfEdges edges = constraint_edges.mesh.edges;
    const Point* points = constraint_edges.mesh.points;
    Subsegment& subsegment = constraint_edges.subsegments[segment];
    auto [from, to, half] = subsegment;
    if (from == to) return {kNone};
    half = constraint_edges.mesh.locate(half, points[from]).half;
    while (from != to) {
      while (edges[half].origin != from) half = edges[half].next;
      const HalfEdge here = edges[half];
      const int of_right = orientation(points[from], points[edges.end(half)], points[to]);
      const int of_left = orientation(points[from], points[here.apex], points[to]);
      if (of_right < 0) {
        half = edges[twin(half)].next;
      } else if (of_left > 0) {
        half = twin(here.previous);
      } else if (of_right == 0 || of_left == 0) {
        constraint_edges.constrain(of_right == 0 ? half : here.previous, segment);
        from = of_right == 0 ? edges.end(half) : here.apex;
      } else {
        subsegment = {from, to, half};
        return {segment};
      }
    }
    return {kNone};
  }
};

// Picks a subsegment that crosses a constrained edge. Any other reserves its triangles.
struct ReserveTriangles {
  ConstraintEdges constraint_edges;
  Reservations reservations;

  HOST_DEVICE Pick operator()(int segment) const {
    bool is_blocked = false;
    constraint_edges.cross(
        segment, [&](int half, int /*side*/) { is_blocked |= constraint_edges.edge_segments[half / 2] != 0; });
    if (is_blocked) {
      reservations.withdraw(segment);
      return {segment};
    }
    const HalfEdges edges = constraint_edges.mesh.edges;
    const int first = constraint_edges.subsegments[segment].half;
    const int sides[] = {first, edges[first].next, edges[first].previous};
    for (const int half : sides) reservations.reserve(half, segment);
    constraint_edges.cross(segment, [&](int half, int /*side*/) {
      reservations.reserve(edges[half].next, segment);
      reservations.reserve(edges[half].previous, segment);
    });
    return {kNone};
  }
};

// The two segments of each crossing.
struct EmitCrossings {
  using Item = Segment;
  ConstraintEdges constraint_edges;
  const int* blocked;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    constraint_edges.cross(blocked[i], [&](int half, int /*side*/) {
      if (constraint_edges.edge_segments[half / 2] != 0)
        emit({blocked[i], constraint_edges.edge_segments[half / 2] - 1});
    });
  }
};

struct SkipToNextVertex {
  ConstraintEdges constraint_edges;
  const int* blocked;

  HOST_DEVICE void operator()(Index i) const {
    int last = kNone;
    Subsegment& subsegment = constraint_edges.subsegments[blocked[i]];
    const int reached = constraint_edges.cross(blocked[i], [&](int half, int /*side*/) { last = half; });
    subsegment = {reached, subsegment.to, last};
  }
};

// The cavity on each side of a subsegment is edge-visible from it, so ear clipping during the walk triangulates it
// (Toussaint and Avis, 1982). The crossed edges are reused as the ears' bases.
class CavityTriangulator {
 public:
  HOST_DEVICE CavityTriangulator(TriangulationView mesh, int first, ListView to_check)
      : mesh_(mesh), to_check_(to_check), spare_{mesh.edges}, right_(first), left_(mesh.edges[first].previous) {
    mesh.edges[right_].previous = kNone;
    mesh.edges[left_].next = kNone;
  }

  HOST_DEVICE void pass(int crossed, int side) {
    const HalfEdge here = mesh_.edges[crossed];
    spare_.push(crossed);
    if (side <= 0) extend_right(here.next, here.apex);
    if (side >= 0) extend_left(here.previous, here.origin);
  }
  // The half-edge along the subsegment, after the last triangle has been crossed.
  [[nodiscard]] HOST_DEVICE int along_subsegment() const { return right_; }

 private:
  HOST_DEVICE int take_spare() {
    const int half = spare_.pop();
    to_check_.push(request_from(half));
    return half;
  }
  [[nodiscard]] HOST_DEVICE bool is_ear(Int3 corners) const {
    return orientation(mesh_.points[corners.x], mesh_.points[corners.y], mesh_.points[corners.z]) > 0;
  }

  // The right chain runs forwards, and is linked back through `previous`.
  HOST_DEVICE void extend_right(int half, int end) {
    const HalfEdges edges = mesh_.edges;
    while (right_ != kNone) {
      const Int3 corners{edges[right_].origin, edges[half].origin, end};
      if (!is_ear(corners)) break;
      const int earlier = edges[right_].previous;
      const int base = take_spare();
      edges.link({right_, half, base}, corners);
      half = twin(base);
      edges[half].origin = corners.x;
      right_ = earlier;
    }
    edges[half].previous = right_;
    right_ = half;
  }

  // The left chain runs backwards, and is linked through `next`. Its last ear shares the base of the right's.
  HOST_DEVICE void extend_left(int half, int end) {
    const HalfEdges edges = mesh_.edges;
    while (left_ != kNone) {
      const Int3 corners{edges[half].origin, end, edges.end(left_)};
      if (!is_ear(corners)) break;
      const int earlier = edges[left_].next;
      if (spare_.is_empty()) return edges.link({half, left_, right_}, corners);
      const int base = take_spare();
      edges.link({half, left_, base}, corners);
      half = twin(base);
      edges[half].origin = corners.x;
      end = corners.z;
      left_ = earlier;
    }
    edges[half].next = left_;
    left_ = half;
  }

  TriangulationView mesh_;
  ListView to_check_;
  HalfEdgeStack spare_;
  int right_;
  int left_;
};

struct InsertSubsegments {
  ConstraintEdges constraint_edges;
  Reservations reservations;
  ListView to_check;

  HOST_DEVICE Pick operator()(int segment) const {
    if (!reservations.has_won(segment)) return {kNone};
    Subsegment& subsegment = constraint_edges.subsegments[segment];
    CavityTriangulator cavity(constraint_edges.mesh, subsegment.half, to_check);
    const int reached = constraint_edges.cross(segment, [&](int half, int side) { cavity.pass(half, side); });
    constraint_edges.constrain(cavity.along_subsegment(), segment);
    subsegment = {reached, subsegment.to, cavity.along_subsegment()};
    return {kNone};
  }
};

}  // namespace dynascope::geometry
