// Forces segments into a triangulation. As in Qi, Cao and Tan (2013), the segments claim the triangles that they cross,
// and those with no rival go in together. Each then remakes its triangles in one pass, and flips restore Delaunay.
#pragma once

#include "kernels/geometry/claims.h"
#include "kernels/geometry/insertion_kernels.h"

namespace dynascope::geometry {

// What is left of a segment, between vertices.
struct Stretch {
  int from;
  int to;
  int half;  // an inner one near `from`; after FollowEdges, the side of the first triangle to cross that starts there
};

struct Fencing {
  Plane plane;
  Stretch* stretches;
  int* fences;  // on each edge, 1 + the last segment that runs along it
  // Optional: a key for each segment, and on each edge the exclusive or of its segments' keys.
  const std::uint64_t* keys;
  std::uint64_t* edge_keys;

  HOST_DEVICE void fence(int half, int segment) const {
    atomic_max(fences[half / 2], segment + 1);
    if (keys != nullptr) atomic_xor(edge_keys[half / 2], keys[segment]);
  }

  // Calls visit(half, side) for each triangle after the first, up to the next vertex on the stretch, which it returns.
  // The half is the one that was crossed, and `side` is the side of the stretch that its apex is on.
  template <class Visit>
  HOST_DEVICE int cross(int segment, Visit visit) const {
    const Stretch stretch = stretches[segment];
    const Point a = plane.points[stretch.from];
    const Point b = plane.points[stretch.to];
    for (int half = twin(plane.edges[stretch.half].next);;) {
      const HalfEdge here = plane.edges[half];
      const int side = orientation(a, b, plane.points[here.apex]);
      visit(half, side);
      if (side == 0) return here.apex;
      half = twin(side < 0 ? here.previous : here.next);
    }
  }
};

struct StartStretches {
  const Segment* segments;
  const int* vertices;
  const Home* homes;
  int count;  // of points
  Stretch* stretches;

  HOST_DEVICE void operator()(Index i) const {
    const int from = vertices[segments[i].from];
    // Odd points were the last to find their homes, so theirs are still near.
    stretches[i] = {from, vertices[segments[i].to], homes[min(from | 1, count - 1)].triangle()};
  }
};

// Fences the edges that a stretch starts along, and picks it if it then runs into a triangle.
struct FollowEdges {
  Fencing fencing;

  HOST_DEVICE Pick operator()(int segment) const {
    const HalfEdges edges = fencing.plane.edges;
    const Point* points = fencing.plane.points;
    Stretch& stretch = fencing.stretches[segment];
    auto [from, to, half] = stretch;
    if (from == to) return {kNone};
    half = fencing.plane.locate(half, points[from]).half;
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
        fencing.fence(of_right == 0 ? half : here.previous, segment);
        from = of_right == 0 ? edges.end(half) : here.apex;
      } else {
        stretch = {from, to, half};
        return {segment};
      }
    }
    return {kNone};
  }
};

// Picks a stretch that a fence is in the way of. Any other claims its triangles.
struct ClaimTriangles {
  Fencing fencing;
  Claims claims;

  HOST_DEVICE Pick operator()(int segment) const {
    bool is_blocked = false;
    fencing.cross(segment, [&](int half, int /*side*/) { is_blocked |= fencing.fences[half / 2] != 0; });
    if (is_blocked) {
      claims.give_up(segment);
      return {segment};
    }
    const HalfEdges edges = fencing.plane.edges;
    const int first = fencing.stretches[segment].half;
    const int sides[] = {first, edges[first].next, edges[first].previous};
    for (const int half : sides) claims.claim(half, segment);
    fencing.cross(segment, [&](int half, int /*side*/) {
      claims.claim(edges[half].next, segment);
      claims.claim(edges[half].previous, segment);
    });
    return {kNone};
  }
};

// The two segments of each crossing.
struct EmitCrossings {
  using Item = Segment;
  Fencing fencing;
  const int* blocked;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    fencing.cross(blocked[i], [&](int half, int /*side*/) {
      if (fencing.fences[half / 2] != 0) emit({blocked[i], fencing.fences[half / 2] - 1});
    });
  }
};

struct SkipToNextVertex {
  Fencing fencing;
  const int* blocked;

  HOST_DEVICE void operator()(Index i) const {
    int last = kNone;
    Stretch& stretch = fencing.stretches[blocked[i]];
    const int reached = fencing.cross(blocked[i], [&](int half, int /*side*/) { last = half; });
    stretch = {reached, stretch.to, last};
  }
};

// The hole on each side of a stretch can be seen whole from it, so cutting ears while walking along fills it (Toussaint
// and Avis, 1982). The crossed edges become the ears' bases.
class Carver {
 public:
  HOST_DEVICE Carver(Plane plane, int first, ListView to_check)
      : plane_(plane), to_check_(to_check), spare_{plane.edges}, right_(first), left_(plane.edges[first].previous) {
    plane.edges[right_].previous = kNone;
    plane.edges[left_].next = kNone;
  }

  HOST_DEVICE void pass(int crossed, int side) {
    const HalfEdge here = plane_.edges[crossed];
    spare_.push(crossed);
    if (side <= 0) extend_right(here.next, here.apex);
    if (side >= 0) extend_left(here.previous, here.origin);
  }
  // Once it has passed the last triangle.
  [[nodiscard]] HOST_DEVICE int along_stretch() const { return right_; }

 private:
  HOST_DEVICE int take_spare() {
    const int half = spare_.pop();
    to_check_.push(ticket_from(half));
    return half;
  }
  [[nodiscard]] HOST_DEVICE bool is_ear(Int3 corners) const {
    return orientation(plane_.points[corners.x], plane_.points[corners.y], plane_.points[corners.z]) > 0;
  }

  // The right chain runs forwards, and is linked back through `previous`.
  HOST_DEVICE void extend_right(int half, int end) {
    const HalfEdges edges = plane_.edges;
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
    const HalfEdges edges = plane_.edges;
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

  Plane plane_;
  ListView to_check_;
  HalfEdgeStack spare_;
  int right_;
  int left_;
};

struct CarveStretches {
  Fencing fencing;
  Claims claims;
  ListView to_check;

  HOST_DEVICE Pick operator()(int segment) const {
    if (!claims.has_won(segment)) return {kNone};
    Stretch& stretch = fencing.stretches[segment];
    Carver carver(fencing.plane, stretch.half, to_check);
    const int reached = fencing.cross(segment, [&](int half, int side) { carver.pass(half, side); });
    fencing.fence(carver.along_stretch(), segment);
    stretch = {reached, stretch.to, carver.along_stretch()};
    return {kNone};
  }
};

}  // namespace dynascope::geometry
