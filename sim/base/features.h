// Points on the host, with the segments and triangles between them and the values on each: what a survey file, a
// cloud or an outline holds, and what a result is written from.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope {

// One value for each point, segment or triangle. NaN where there is none.
struct Column {
  std::string name;
  bool is_whole = false;  // every value fits a 32-bit integer, and is written as one
  std::vector<double> values;
};

struct Features {
  int dimensions = 2;  // with 2, every z is 0
  std::vector<Double3> points;
  std::vector<Segment> segments;
  std::vector<std::array<int, 3>> triangles;
  std::vector<Column> point_columns;
  std::vector<Column> segment_columns;
  std::vector<Column> triangle_columns;
  // As the file names it: WKT, or a code such as "EPSG:32617". Empty if it names none.
  std::string coordinate_system;

  // The rest comes only from files.

  // Each point's place in the file, from 0, counting the points that were skipped or filtered out.
  std::vector<int> input_indices;
  // For each segment, the polygon that it bounds, or -1. A polygon is what its segments enclose an odd number of times.
  std::vector<int> polygons;
  // Points inside the holes of a .poly file.
  std::vector<Double3> holes;
  Index skipped_rows = 0;  // for a coordinate that was missing, NaN or infinite
  std::vector<std::string> warnings;
};

}  // namespace dynascope
