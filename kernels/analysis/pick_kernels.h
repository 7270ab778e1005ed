// Finds one of a simulation's points, lines, triangles or tubes: by its id, or as the nearest to a position.
#pragma once

#include <cfloat>

#include "kernels/core/launch.h"
#include "kernels/core/network.h"
#include "kernels/core/particle.h"

namespace dynascope::analysis {

struct Nearest {
  double gap = DBL_MAX;  // negative within a solid
  Index item = -1;

  HOST_DEVICE void merge(const Nearest& other) {
    if (other.gap < gap || (other.gap == gap && other.item < item)) *this = other;
  }
};

HOST_DEVICE double distance_to_line(Double3 p, Double3 a, Double3 b) {
  const Double3 along = b - a;
  const Double3 off = p - a - along * clamp(dot(p - a, along) / max(dot(along, along), DBL_MIN), 0.0, 1.0);
  return sqrt(dot(off, off));
}

HOST_DEVICE double distance_to_triangle(Double3 p, Double3 a, Double3 b, Double3 c) {
  const Double3 normal = cross(b - a, c - a);
  const bool is_over = dot(cross(b - a, p - a), normal) > 0 && dot(cross(c - b, p - b), normal) > 0 &&
                       dot(cross(a - c, p - c), normal) > 0;
  if (is_over) return fabs(dot(p - a, normal)) / sqrt(dot(normal, normal));
  return min(distance_to_line(p, a, b), min(distance_to_line(p, b, c), distance_to_line(p, c, a)));
}

// Searches the triangles if there are any, or else the lines, or else the points.
struct NearestElement {
  using Result = Nearest;
  Double3 place;
  const Double3* points;
  const Particle* particles;
  const Segment* lines;
  const Int3* triangles;

  [[nodiscard]] HOST_DEVICE double gap(Index i) const {
    if (triangles != nullptr)
      return distance_to_triangle(place, points[triangles[i].x], points[triangles[i].y], points[triangles[i].z]);
    if (lines != nullptr) return distance_to_line(place, points[lines[i].from], points[lines[i].to]);
    return distance_to_line(place, points[i], points[i]) - (particles != nullptr ? particles[i].radius : 0);
  }

  HOST_DEVICE void operator()(Index i, Result& result) const { result.merge({gap(i), i}); }
};

// The item is the node at the segment's far end.
struct NearestTube {
  using Result = Nearest;
  Double3 place;
  const Ball* balls;
  const Segment* ends;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Ball to = balls[ends[i].to];
    result.merge({distance_to_line(place, balls[ends[i].from].centre.as<double>(), to.centre.as<double>()) - to.radius,
                  ends[i].to});
  }
};

struct FindId {
  using Result = Nearest;
  const int* ids;
  int wanted;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (ids[i] == wanted) result.merge({0, i});
  }
};

}  // namespace dynascope::analysis
