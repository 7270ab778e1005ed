// Brings a file's x, y and z to one unit, so that they can be combined in areas, volumes and distances.
#pragma once

#include <string>

#include "sim/formats/points/feature_reader.h"

namespace dynascope {

struct CoordinateScale {
  Double3 factors{1, 1, 1};
  std::string unit = "the file's own";  // of the results, with what was converted; for the user to read

  [[nodiscard]] bool converts() const { return factors != Double3{1, 1, 1}; }
  [[nodiscard]] Double3 applied(Double3 p) const { return {p.x * factors.x, p.y * factors.y, p.z * factors.z}; }
  [[nodiscard]] Double3 undone(Double3 p) const { return {p.x / factors.x, p.y / factors.y, p.z / factors.z}; }
};

// To the unit of x or, for degrees with heights, to metres. `unit` and `height_unit` replace those of the file unless
// they are empty. Throws InputError for a unit that is unknown, or degrees that no one scale fits.
CoordinateScale coordinate_scale(const PointFile& file, const std::string& unit, const std::string& height_unit);

}  // namespace dynascope
