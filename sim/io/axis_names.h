// What the names in a table's header mean.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

// The columns of x, y and, if there is one, z. Empty unless both x and y are named.
std::vector<std::size_t> named_axes(const std::vector<std::string>& names);

// Whether a column so named numbers the rows.
bool is_id_name(std::string_view name);

}  // namespace dynascope
