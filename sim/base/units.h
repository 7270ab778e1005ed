// The units that files name: the one place that knows their spellings and sizes.
#pragma once

#include <optional>
#include <string_view>

namespace dynascope {

// How many of `to` make one `unit`, in any letter case. Null if it is unknown, or of another kind.
std::optional<double> unit_ratio(std::string_view unit, std::string_view to);

// Whether a word in lower case is a unit when it ends a name, as in "x_mm". In brackets any word is one.
bool is_unit_suffix(std::string_view word);

// "px", "voxels" and their like, which give no size.
bool counts_pixels(std::string_view unit);

}  // namespace dynascope
