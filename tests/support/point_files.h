// Small files of points in the binary formats, built byte by byte from their specifications.
#pragma once

#include <string>
#include <vector>

#include "kernels/core/vec.h"
#include "sim/base/binary.h"

namespace dynascope {

template <class... Values>
std::string packed(Values... values) {
  return (std::string(bytes_of(values)) + ...);
}

// Three points, at (612000.01 + i, 5340000.02, -0.03), of classes 2, 5 and 2, with intensity 700, return number 3, time
// 1.5 and colour (10, 20, 30). LAS 1.4 has the WKT "PROJCS[]" in an extended record, and the others have EPSG:32617.
std::string las_file(int minor_version, int point_format);

// A grid of 2 by 2, whose points are (i + 0.5, 2, 3) but for a NaN at i = 1, with colour (10, 20, 30) and a pair (7,
// 8).
std::string pcd_file(const std::string& encoding);

using Shape = std::vector<std::vector<Double3>>;  // its parts; none for a null shape
std::string shp_file(int type, const std::vector<Shape>& shapes);

// The fields NAME, of text, and HEIGHT, of these numbers.
std::string dbf_file(const std::vector<std::string>& heights);

}  // namespace dynascope
