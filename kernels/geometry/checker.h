// Checks a result exactly, on the host. It shares no code with the constructions: it sees only points, triangles and
// lines, and has its own arithmetic.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope::geometry {

struct Claimed {
  std::vector<Double3> points;
  std::vector<Int3> triangles;
  std::vector<Segment> lines;
};

// How many faults there are, and the first.
struct Verdict {
  Index faults = 0;
  std::string first;
};

// That the triangles cover the points' hull once, anticlockwise, with every distinct point as a corner; that every edge
// is a line or locally Delaunay; and that the lines are just what the segments are made of.
Verdict check_triangulation(const Claimed& claimed, std::span<const Segment> segments);

// That each piece's ends lie on its segment but for rounding, and that the pieces lead from one end of it to the other.
Verdict check_pieces(std::span<const Double3> points, std::span<const Segment> segments,
                     std::span<const Segment> pieces, std::span<const int> parents);

// That the lines, or with none the triangles, bound a convex body that holds every point, with only strict corners.
Verdict check_hull(const Claimed& claimed);

}  // namespace dynascope::geometry
