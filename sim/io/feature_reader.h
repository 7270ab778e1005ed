// Reads points, outlines and clouds in double precision. A damaged file is refused, never read in part.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/features.h"
#include "sim/io/files.h"

namespace dynascope {

constexpr Index kMostFilePoints = 100'000'000;

// In lower case, each with its dot. Formats that are refused by name, such as .laz, are among them.
const std::vector<std::string>& feature_extensions();

// The extension of `name` picks the format. The points are finite and in the file's order, with repeats kept; there is
// at least one. Throws InputError, naming the file and the place.
Features parse_features(std::string_view bytes, const Path& name);

// Keeps the points whose column "classification" holds one of `classes`. Throws InputError if there is no such column,
// or no such point.
void keep_classes(Features& features, const std::vector<int>& classes);

}  // namespace dynascope
