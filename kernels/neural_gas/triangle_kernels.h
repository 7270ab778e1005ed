// Emits the triangles of the oriented one-rings, fills small holes, and counts the resulting edges.
#pragma once

#include "kernels/neural_gas/one_ring_kernels.h"

namespace dynascope::neural_gas {

constexpr int kLargestHole = 64;

// The units round a hole, in the order that its new triangles take them.
struct Hole {
  int units[kLargestHole];
  int count = 0;
};

// Each triangle and each hole is emitted by its lowest slot.
struct EmitTriangles {
  using Item = Int3;
  const Unit* units;
  const OneRing* rings;
  const int* numbers;  // of the slots, in the output
  int hole_size;

  // Traces a hole from the neighbour at `place`, which has a face before it and none after. Empty if the hole is too
  // large, or has a lower slot.
  [[nodiscard]] HOST_DEVICE Hole trace(int start, int place) const {
    Hole hole;
    for (int unit = start, k = place; hole.count < hole_size;) {
      hole.units[hole.count++] = unit;
      const int next = rings[unit].neighbours[k];
      const OneRing& own = rings[next];
      k = own.previous(own.place_of(unit));
      while (!own.has_face(own.previous(k))) k = own.previous(k);
      unit = next;
      if (unit == start && k == place) return hole;
      if (unit < start || (unit == start && k < place)) break;
    }
    hole.count = 0;
    return hole;
  }

  // The corner to cut off next: a convex one if there is any, with the shortest new edge.
  [[nodiscard]] HOST_DEVICE int best_ear(const Hole& hole, Float3 up) const {
    int best = kNone;
    float least = FLT_MAX;
    for (int k = 0; k < hole.count; ++k) {
      const int a = hole.units[(k + hole.count - 1) % hole.count];
      const int c = hole.units[(k + 1) % hole.count];
      if (a == c || (hole.count > 3 && rings[a].has_edge(c))) continue;
      const Float3 corner = units[hole.units[k]].position;
      const bool is_convex = dot(cross(corner - units[a].position, units[c].position - corner), up) > 0;
      const float cost = squared(units[c].position - units[a].position) * (is_convex ? 1 : 1e4F);
      best = cost < least ? k : best;
      least = min(least, cost);
    }
    return best;
  }

  template <class Emit>
  HOST_DEVICE void close(Hole& hole, Emit emit) const {
    Float3 up;
    Float3 area;
    float rim = 0;
    for (int k = 0; k < hole.count; ++k) {
      const Float3 from = units[hole.units[k]].position - units[hole.units[0]].position;
      const Float3 to = units[hole.units[(k + 1) % hole.count]].position - units[hole.units[0]].position;
      up = up + rings[hole.units[k]].normal;
      area = area + cross(from, to);
      rim += squared(to - from);
    }
    // The outer boundary of a small patch has the opposite orientation, and is not a hole.
    if (dot(area, up) < -0.1F * rim * static_cast<float>(hole.count)) return;
    while (hole.count >= 3) {
      const int ear = best_ear(hole, up);
      if (ear == kNone) return;
      emit(Int3{numbers[hole.units[(ear + hole.count - 1) % hole.count]], numbers[hole.units[ear]],
                numbers[hole.units[(ear + 1) % hole.count]]});
      --hole.count;
      for (int k = ear; k < hole.count; ++k) hole.units[k] = hole.units[k + 1];
    }
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const OneRing& own = rings[i];
    for (int k = 0; k < own.count; ++k) {
      const int b = own.neighbours[k];
      const int c = own.neighbours[own.next(k)];
      if (own.has_face(k)) {
        if (i < b && i < c) emit(Int3{numbers[i], numbers[b], numbers[c]});
      } else if (own.has_face(own.previous(k))) {
        Hole hole = trace(static_cast<int>(i), k);
        close(hole, emit);
      }
    }
  }
};

// Each point has an unordered linked list of the triangle sides whose lower end it is.
struct Sides {
  const Int3* triangles;
  int* first;
  int* next;
  std::uint8_t* is_corner;

  [[nodiscard]] HOST_DEVICE int from(int side) const { return triangles[side / 3][side % 3]; }
  [[nodiscard]] HOST_DEVICE int to(int side) const { return triangles[side / 3][(side + 1) % 3]; }
  [[nodiscard]] HOST_DEVICE int upper_end(int side) const { return max(from(side), to(side)); }
};

struct ChainSides {
  Sides sides;

  HOST_DEVICE void operator()(Index i) const {
    const auto side = static_cast<int>(i);
    sides.next[side] = atomic_swap(sides.first[min(sides.from(side), sides.to(side))], side);
    atomic_write(sides.is_corner[sides.from(side)], std::uint8_t{1});
  }
};

struct Topology {
  Index corners = 0;
  Index edges = 0;
  Index boundary_edges = 0;
  Index non_manifold_edges = 0;  // with over two triangles, or two that face opposite ways

  HOST_DEVICE void merge(const Topology& other) {
    corners += other.corners;
    edges += other.edges;
    boundary_edges += other.boundary_edges;
    non_manifold_edges += other.non_manifold_edges;
  }
};

// For each point. An edge counts at the first of its sides in the chain.
struct CountSides {
  using Result = Topology;
  Sides sides;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    result.corners += sides.is_corner[i];
    for (int side = sides.first[i]; side != kNone; side = sides.next[side]) {
      const int end = sides.upper_end(side);
      int count = 0;
      int winding = 0;
      for (int other = sides.first[i]; other != kNone; other = sides.next[other]) {
        if (sides.upper_end(other) != end) continue;
        if (count == 0 && other != side) break;
        ++count;
        winding += sides.to(other) == end ? 1 : -1;
      }
      if (count > 0) result.merge({0, 1, count == 1 ? 1 : 0, count > 2 || (count == 2 && winding != 0) ? 1 : 0});
    }
  }
};

// Counts the connected patches that have at least one triangle.
struct CountPatches {
  using Result = Count;
  const OneRing* rings;
  const Root* roots;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (roots[i].vertex() == i && rings[i].faces != 0) ++result.value;
  }
};

}  // namespace dynascope::neural_gas
