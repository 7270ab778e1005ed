// Reads points, outlines and clouds in double precision. A damaged file is refused, never read in part.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/features.h"
#include "sim/base/files.h"

namespace dynascope {

constexpr Index kMaxFilePoints = 100'000'000;

struct PointOptions {
  std::vector<std::string> columns;  // names for a table's first columns, in place of any header
  bool takes_first_numbers = false;  // for x, y and z, even where that is in doubt
  // Heights that stand for none in a survey. The last is the lowest float, which is printed to any number of digits.
  std::vector<double> no_data = {-9999, -9999.9, -9999.99, -99999, -999999, -32767, -32768, -3.4e38};
  bool has_decimal_commas = false;  // where they could separate thousands
  bool keeps_heights = true;
  bool keeps_withheld = false;
  bool keeps_noise = false;
  bool needs_columns = true;  // without, a reader may leave out all but the classification
};

struct PointFile : Features {
  // Of x, y and z, as a header names them; empty where it does not. They come before the coordinate system's.
  std::array<std::string, 3> units;
  std::string vertical_system;      // where the heights have one of their own
  std::set<int> classes;            // that it has, also of those that keep_classes has dropped
  std::vector<int> flagged_points;  // the places in the file of those left out as withheld or noise
};

// In lower case, each with its dot. Formats that are refused by name, such as .laz, are among them.
const std::vector<std::string>& feature_extensions();

bool is_point_table(const Path& name);

// The extension of `name` picks the format. The points are finite and in the file's order, with repeats kept; there is
// at least one. Throws InputError, naming the file and the place.
PointFile parse_features(std::string_view bytes, const Path& name, const PointOptions& options = {});

// Keeps the points whose column "classification" holds one of `classes`. Throws InputError if there is no such column,
// or no such point.
void keep_classes(Features& features, const std::vector<int>& classes);

}  // namespace dynascope
