// The constraint segments of a triangulation, and the splitting of those that cross.
#pragma once

#include <span>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope::geometry {

// A planar straight-line graph. Its segments may cross, overlap and repeat.
struct Constraints {
  std::vector<Segment> segments;
  // Optional: for each segment, the polygon that it bounds, or -1.
  std::vector<int> polygons;
  std::vector<Double3> holes;
  // Whether to keep only the triangles in a polygon or, with none, those that segments separate from the outside and
  // the holes.
  bool keeps_inside = false;
};

// The segments, split into pieces at their crossings.
struct SplitConstraints {
  std::vector<Double3> points;  // the cloud, and then the crossings
  std::vector<Segment> pieces;
  std::vector<int> parents;  // the segment that each piece is of

  // Cuts each pair of pieces at the point nearest to where their segments cross. Rounding bends the pieces, so they may
  // cross where their segments do not. One is then routed through the other's nearest end, which is within that
  // rounding of it. So no more points are made than the segments have crossings.
  void cut(std::span<const Segment> segments, std::span<const Segment> crossing_pieces);
};

}  // namespace dynascope::geometry
