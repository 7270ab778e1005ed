// Measures of point sets and results, and the kernels that find and move a dragged point.
#pragma once

#include <cfloat>

#include "kernels/core/atomic.h"
#include "kernels/core/extent.h"
#include "kernels/core/network.h"
#include "kernels/core/random.h"
#include "kernels/core/sort.h"
#include "kernels/core/statistics.h"
#include "kernels/geometry/predicates.h"

namespace dynascope::geometry {

// A point set, optionally projected onto the x-y plane.
struct ProjectedPoints {
  const Double3* points;
  bool is_planar;

  // Adding zero turns -0 into 0.
  HOST_DEVICE Double3 operator[](Index i) const {
    return {points[i].x + 0, points[i].y + 0, is_planar ? 0 : points[i].z + 0};
  }
};

struct KeyByHash {
  ProjectedPoints places;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    const Double3 p = places[i];
    const RandomWords hash =
        philox(elementary::bit_cast<RandomWords>(Point{p.x, p.y}), elementary::bit_cast<std::uint64_t>(p.z));
    out.keys[i] = std::uint64_t{hash.word[0]} << 32U | hash.word[1];
    out.values[i] = static_cast<int>(i);
  }
};

struct CountRepeats {
  using Result = Count;
  ProjectedPoints places;
  KeyedValues sorted;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    for (Index earlier = i - 1; earlier >= 0 && sorted.keys[earlier] == sorted.keys[i]; --earlier) {
      if (places[sorted.values[earlier]] == places[sorted.values[i]]) return result.merge({1});
    }
  }
};

struct MarkCorners {
  const int* corners;
  std::uint8_t* is_used;

  HOST_DEVICE void operator()(Index i) const { atomic_write(is_used[corners[i]], std::uint8_t{1}); }
};

struct CountMarked {
  using Result = Count;
  const std::uint8_t* is_used;

  HOST_DEVICE void operator()(Index i, Result& result) const { result.value += is_used[i]; }
};

struct TriangleShape {
  HOST_DEVICE TriangleShape(const ProjectedPoints& places, Int3 corners)
      : start(places[corners.x]), u(places[corners.y] - start), v(places[corners.z] - start) {}

  [[nodiscard]] HOST_DEVICE double area() const { return std::sqrt(dot(cross(u, v), cross(u, v))) / 2; }
  // In degrees. It lies between the two longer sides, where their product is largest.
  [[nodiscard]] HOST_DEVICE double smallest_angle() const {
    const double product = max(dot(u, v), max(dot(u, u - v), dot(v, v - u)));
    return elementary::atan(2 * area() / product) * (90 / elementary::kHalfPi);
  }

  Double3 start;
  Double3 u;
  Double3 v;
};

struct Totals {
  double area = 0;
  double surface_area = 0;
  double volume = 0;
  double rise = 0;  // of each triangle, from its lowest corner to its highest
  double smallest_angle = 60;

  HOST_DEVICE void merge(const Totals& other) {
    area += other.area;
    surface_area += other.surface_area;
    volume += other.volume;
    rise += other.rise;
    smallest_angle = min(smallest_angle, other.smallest_angle);
  }
};

struct SumTriangles {
  using Result = Totals;
  ProjectedPoints places;
  const Int3* triangles;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const TriangleShape shape(places, triangles[i]);
    // From a point of the cloud, so that every term is positive and small.
    const double volume = dot(shape.start - places[0], cross(shape.u, shape.v)) / 6;
    const TriangleShape raised({places.points, false}, triangles[i]);
    const double rise = max(std::fabs(raised.u.z - raised.v.z), max(std::fabs(raised.u.z), std::fabs(raised.v.z)));
    result.merge({shape.area(), raised.area(), volume, rise, shape.smallest_angle()});
  }
};

struct WriteShapes {
  ProjectedPoints places;
  const Int3* triangles;
  float* areas;
  float* smallest_angles;

  HOST_DEVICE void operator()(Index i) const {
    const TriangleShape shape(places, triangles[i]);
    areas[i] = static_cast<float>(shape.area());
    smallest_angles[i] = static_cast<float>(shape.smallest_angle());
  }
};

struct WriteHeights {
  const Double3* points;
  float* heights;

  HOST_DEVICE void operator()(Index i) const { heights[i] = static_cast<float>(points[i].z); }
};

// Moves every point that is at one position. In 2D, each keeps its height.
struct MovePoints {
  Double3* points;
  bool is_planar;
  Double3 from;
  Double3 to;

  HOST_DEVICE void operator()(Index i) const {
    Double3& p = points[i];
    if (p.x == from.x && p.y == from.y && (is_planar || p.z == from.z)) p = {to.x, to.y, is_planar ? p.z : to.z};
  }
};

struct FindNearest {
  struct Result {
    double squared_distance = DBL_MAX;
    Index point = 0;

    HOST_DEVICE void merge(const Result& other) {
      if (other.squared_distance == squared_distance ? other.point < point : other.squared_distance < squared_distance)
        *this = other;
    }
  };
  ProjectedPoints places;
  Double3 to;

  HOST_DEVICE void operator()(Index i, Result& result) const { result.merge({dot(places[i] - to, places[i] - to), i}); }
};

}  // namespace dynascope::geometry
