// Lines that follow from a triangulation: its Voronoi diagram, and a terrain's contours.
#pragma once

#include "kernels/geometry/adjacency_kernels.h"
#include "kernels/geometry/insertion_kernels.h"
#include "kernels/geometry/measure_kernels.h"

namespace dynascope::geometry {

struct OutputLine {
  Double3 from;
  Double3 to;
  Segment sites;  // of a Voronoi edge, the points on its left and right
};

// The Voronoi edges across the three edges that one vertex owns, clipped to a box.
struct EmitVoronoiEdges {
  using Item = OutputLine;
  TriangulationView mesh;
  const int* labels;
  Extent frame;  // the edges lie on its top face, where no terrain hides them

  // From the triangle's first half, so that the three edges that meet there agree to the last bit.
  [[nodiscard]] HOST_DEVICE Point centre(int half) const {
    half = mesh.edges.triangle(half);
    return circumcentre(mesh.points[mesh.edges[half].origin], mesh.points[mesh.edges.end(half)],
                        mesh.points[mesh.edges[half].apex]);
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index vertex, Emit emit) const {
    for (auto half = static_cast<int>(6 * vertex); half < 6 * vertex + 6; half += 2) {
      const HalfEdge left = mesh.edges[half];
      const HalfEdge right = mesh.edges[twin(half)];
      if (left.apex == kNone) continue;
      const Point a = mesh.points[left.origin];
      const Point b = mesh.points[right.origin];
      // Where four points share a circle, the edge has no length.
      if (right.apex != kNone && in_circle_sign(a, b, mesh.points[left.apex], mesh.points[right.apex]) == 0) continue;
      const Double3 middle{(a.x + b.x) / 2, (a.y + b.y) / 2, frame.high.z};
      const Double3 leftwards{a.y - b.y, b.x - a.x};
      double first = -DBL_MAX;
      double last = DBL_MAX;
      for (int axis = 0; axis < 2; ++axis) {
        if (leftwards[axis] == 0) continue;
        const double low = (frame.low[axis] - middle[axis]) / leftwards[axis];
        const double high = (frame.high[axis] - middle[axis]) / leftwards[axis];
        first = max(first, min(low, high));
        last = min(last, max(low, high));
      }
      OutputLine line{
          middle + leftwards * first, middle + leftwards * last, {labels[left.origin], labels[right.origin]}};
      const auto along = [&](Point p) {
        return dot(Double3{p.x, p.y, middle.z} - middle, leftwards) / dot(leftwards, leftwards);
      };
      const Point to = centre(half);
      if (along(to) < first) continue;
      if (along(to) < last) line.to = {to.x, to.y, middle.z};
      if (right.apex != kNone) {
        const Point from = centre(twin(half));
        if (along(from) > last) continue;
        if (along(from) > first) line.from = {from.x, from.y, middle.z};
      }
      emit(line);
    }
  }
};

// Where a triangle meets each whole multiple of an interval, with the higher ground on the left.
struct EmitContours {
  using Item = OutputLine;
  const Double3* points;
  const Int3* triangles;
  double interval;

  // Always from the lower end, so that neighbouring triangles agree to the last bit.
  HOST_DEVICE static Double3 at_level(Double3 low, Double3 high, double level) {
    const Double3 p = high.z == level ? high : low + (high - low) * ((level - low.z) / (high.z - low.z));
    return {p.x, p.y, level};
  }

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    const Double3 corners[] = {points[triangles[i].x], points[triangles[i].y], points[triangles[i].z]};
    const double lowest = min(corners[0].z, min(corners[1].z, corners[2].z));
    const double highest = max(corners[0].z, max(corners[1].z, corners[2].z));
    const auto last = static_cast<Index>(std::floor(highest / interval)) + 1;
    for (auto step = static_cast<Index>(std::floor(lowest / interval)); step <= last; ++step) {
      // A corner at the level counts as above it.
      const double level = static_cast<double>(step) * interval;
      if (level <= lowest || level > highest) continue;
      OutputLine line{};
      UNROLL
      for (int k = 0; k < 3; ++k) {
        const Double3 a = corners[k];
        const Double3 b = corners[(k + 1) % 3];
        if (a.z >= level && b.z < level) line.from = at_level(b, a, level);
        if (a.z < level && b.z >= level) line.to = at_level(a, b, level);
      }
      if (!(line.from == line.to)) emit(line);
    }
  }
};

struct UnpackLines {
  const OutputLine* lines;
  Double3* points;
  Segment* ends;
  float* levels;
  int* sites;  // all the left ones, then all the right
  Index count;

  HOST_DEVICE void operator()(Index i) const {
    const OutputLine line = lines[i];
    points[2 * i] = line.from;
    points[2 * i + 1] = line.to;
    ends[i] = {static_cast<int>(2 * i), static_cast<int>(2 * i + 1)};
    levels[i] = static_cast<float>(line.from.z);
    sites[i] = line.sites.from;
    sites[count + i] = line.sites.to;
  }
};

}  // namespace dynascope::geometry
