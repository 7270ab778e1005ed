// The units that files and users name: the one place that knows their spellings and sizes.
#pragma once

#include <optional>
#include <string_view>

namespace dynascope {

// How many of `to` make one `unit`, in any letter case. Null if it is unknown, or of another kind.
std::optional<double> unit_ratio(std::string_view unit, std::string_view to);

// A number and its unit, such as "5 cm" or "300 rpm", in the unit `to`. Letter case counts where it matters, as in
// "mPa". A hertz is a turn a second. Null if the text does not start with a number. Throws InputError, without the
// text, if the unit is unknown or of another dimension.
std::optional<double> parse_quantity(std::string_view text, std::string_view to);

// Whether a word in lower case is a unit when it ends a name, as in "x_mm". In brackets any word is one.
bool is_unit_suffix(std::string_view word);

// "px", "voxels" and their like, which give no size.
bool counts_pixels(std::string_view unit);

}  // namespace dynascope
