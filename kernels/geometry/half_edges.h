// Triangles as pairs of half-edges. Edge e has the halves 2e and 2e + 1, so no half stores its twin.
//
// Changing a triangle therefore writes only its own three halves, and threads that own different triangles never need
// to repair one another's links.
#pragma once

#include "kernels/core/work_list.h"

namespace dynascope::geometry {

// Half-edges are numbered in 30 bits, and reservations hold a point's index in 27.
constexpr Index kMaxPoints = 130'000'000;

struct alignas(16) HalfEdge {
  int origin;
  int apex;  // the third corner of the triangle on its left; kNone outside the hull, and in an unused edge
  int next;
  int previous;
};

HOST_DEVICE int twin(int half) { return half ^ 1; }

struct HalfEdges {
  HalfEdge* halves;

  HOST_DEVICE HalfEdge& operator[](int half) const { return halves[half]; }
  [[nodiscard]] HOST_DEVICE int end(int half) const { return halves[twin(half)].origin; }
  [[nodiscard]] HOST_DEVICE bool is_inner(int half) const { return halves[half].apex != kNone; }
  // A triangle is identified by the lowest of its halves.
  [[nodiscard]] HOST_DEVICE int triangle(int half) const {
    return min(half, min(halves[half].next, halves[half].previous));
  }

  // Makes a triangle of three halves, which start at these corners.
  HOST_DEVICE void link(Int3 sides, Int3 corners) const {
    halves[sides.x] = {corners.x, corners.z, sides.y, sides.z};
    halves[sides.y] = {corners.y, corners.x, sides.z, sides.x};
    halves[sides.z] = {corners.z, corners.y, sides.x, sides.y};
  }
  HOST_DEVICE void leave_open(int half, int origin) const { halves[half] = {origin, kNone, kNone, kNone}; }
};

// Halves whose triangles are being replaced, linked through their own `next`.
struct HalfEdgeStack {
  HalfEdges edges;
  int top = kNone;

  [[nodiscard]] HOST_DEVICE bool is_empty() const { return top == kNone; }
  HOST_DEVICE void push(int half) {
    edges[half].next = top;
    top = half;
  }
  HOST_DEVICE int pop() {
    const int half = top;
    top = edges[half].next;
    return half;
  }
};

}  // namespace dynascope::geometry
