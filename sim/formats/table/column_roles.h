// Whether the values in a table that names no x and y leave its columns in doubt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

// The first rows of one column.
using ColumnSample = std::vector<std::string_view>;

// Whether the first of these numeric columns may number the points, and not be x.
bool may_number_points(const std::vector<ColumnSample>& numeric);

// Whether a column of text says what kind of row each is, as "v" and "vn" do.
bool tags_rows(const ColumnSample& column);

}  // namespace dynascope
