// What the readers and writers of features share about columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/features.h"

namespace dynascope {

// The name of the column that .node and .poly files give a place of its own.
constexpr const char* kBoundaryMarker = "boundary_marker";

// In any letter case. Null if there is none.
const Column* find_column(const std::vector<Column>& columns, std::string_view name);

// The columns' names as short, plain text that differs from the others and from `taken`, in any letter case. `blank`
// stands for each blank.
std::vector<std::string> distinct_names(const std::vector<Column>& columns, const std::vector<std::string>& taken = {},
                                        char blank = ' ');

// Columns for the segments followed by the triangles. Where only one kind has a column, the other has NaN, or -1 if
// it is whole.
std::vector<Column> cell_columns(const Features& features);

inline bool has_only_points(const Features& features) {
  return features.segments.empty() && features.triangles.empty();
}

}  // namespace dynascope
