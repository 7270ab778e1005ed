// The neighbours of a list of triangles, and the Voronoi diagram that those give.
#pragma once

#include "kernels/core/network.h"
#include "kernels/core/sort.h"
#include "kernels/geometry/predicates.h"

namespace dynascope::geometry {

HOST_DEVICE Point circumcentre(Point a, Point b, Point c) {
  const Double3 u{b.x - a.x, b.y - a.y};
  const Double3 v{c.x - a.x, c.y - a.y};
  // A sliver's area may round to nothing; its centre is then merely very far away.
  const double scale = 0.5 / max(cross(u, v).z, 1e-30 * dot(u, u));
  return {a.x + (dot(u, u) * v.y - dot(v, v) * u.y) * scale, a.y + (dot(v, v) * u.x - dot(u, u) * v.x) * scale};
}

// Side 3 t + k of the triangles lies opposite corner k of triangle t.
HOST_DEVICE Segment ends_of_side(const Int3* triangles, Index side) {
  const Int3 corners = triangles[side / 3];
  return {corners[static_cast<int>((side + 1) % 3)], corners[static_cast<int>((side + 2) % 3)]};
}

struct KeySides {
  const Int3* triangles;
  int bits;  // of a corner's number
  KeyedValues out;

  HOST_DEVICE void operator()(Index side) const {
    const auto [from, to] = ends_of_side(triangles, side);
    out.keys[side] = static_cast<std::uint64_t>(min(from, to)) << bits | static_cast<std::uint64_t>(max(from, to));
    out.values[side] = static_cast<int>(side);
  }
};

// The triangle across each side, or -1.
struct PairSides {
  KeyedValues sorted;
  Index count;
  int* neighbours;

  HOST_DEVICE void operator()(Index i) const {
    const auto is_twin = [&](Index j) { return j >= 0 && j < count && sorted.keys[j] == sorted.keys[i]; };
    const Index twin = is_twin(i - 1) ? i - 1 : i + 1;
    neighbours[sorted.values[i]] = is_twin(twin) ? sorted.values[twin] / 3 : -1;
  }
};

struct WriteCircumcentres {
  const Double3* points;
  const Int3* triangles;
  Point* centres;

  HOST_DEVICE void operator()(Index t) const {
    const auto [a, b, c] = triangles[t];
    centres[t] = circumcentre(project_xy(points[a]), project_xy(points[b]), project_xy(points[c]));
  }
};

// For each Voronoi edge that has a length: the points on its sides, or the triangles whose centres are its ends.
struct EmitRidges {
  using Item = Segment;
  const Double3* points;
  const Int3* triangles;
  const int* neighbours;
  bool gives_points;

  template <class Emit>
  HOST_DEVICE void operator()(Index side, Emit emit) const {
    const auto own = static_cast<int>(side / 3);
    const int other = neighbours[side];
    if (other > own) return;
    const auto [from, to] = ends_of_side(triangles, side);
    const auto apex = [&](int t) {
      return project_xy(points[Index{triangles[t].x} + triangles[t].y + triangles[t].z - from - to]);
    };
    if (other >= 0 && in_circle_sign(project_xy(points[from]), project_xy(points[to]), apex(own), apex(other)) == 0)
      return;
    emit(gives_points ? Segment{from, to} : Segment{other, own});
  }
};

}  // namespace dynascope::geometry
