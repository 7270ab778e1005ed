// What the names in a table's header mean.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

// The columns of x, y and, if there is one, z. Empty unless both x and y are named.
std::vector<std::size_t> named_axes(const std::vector<std::string>& names);

// With full-width letters and brackets, no-break spaces and their like made plain.
std::string normalised(std::string_view name);

// What a name has in brackets; empty if it has none.
std::string bracketed_unit(std::string_view name);

// The unit in a coordinate's name, in brackets or as its last word; degrees for a longitude or latitude that has none.
// Empty if there is none.
std::string unit_in_name(std::string_view name);

// The names in the parameter `columns`; none if it is empty. Throws InputError unless x and y are among them.
std::vector<std::string> listed_columns(std::string_view text);

// The parameter `columns` that takes these of a table's columns for x, y and perhaps z, and keeps their units.
std::string columns_with_axes(std::vector<std::string> names, const std::vector<std::size_t>& axes);

// Whether a column so named numbers the rows.
bool is_id_name(std::string_view name);

// Whether a row so labelled sums up the others, as "Total" does.
bool is_summary_label(std::string_view cell);

}  // namespace dynascope
