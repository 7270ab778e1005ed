// Checks a result exactly, on the host. It shares no code with the constructions: it sees only points, triangles and
// lines, and has its own arithmetic.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope::geometry {

struct Candidate {
  std::vector<Double3> points;
  std::vector<Int3> triangles;
  std::vector<Segment> lines;
};

// The number of faults, and a description of the first.
struct CheckResult {
  Index faults = 0;
  std::string first;
};

// Checks that the triangles cover the points' hull once, anticlockwise, with every distinct point as a corner; that
// every edge is a line or locally Delaunay; and that the lines are just what the segments are made of.
CheckResult check_triangulation(const Candidate& candidate, std::span<const Segment> segments);

// Checks that each piece's ends lie on its segment but for rounding, and that the pieces lead from one end of it to the
// other.
CheckResult check_pieces(std::span<const Double3> points, std::span<const Segment> segments,
                         std::span<const Segment> pieces, std::span<const int> parents);

// Checks that the lines, or the triangles if there are no lines, bound a convex body that holds every point, with only
// strict corners.
CheckResult check_hull(const Candidate& candidate);

}  // namespace dynascope::geometry
