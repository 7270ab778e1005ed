#include "sim/formats/table/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/base/text.h"

namespace dynascope {
namespace {

// Legacy VTK files hold 255 bytes, and may need three for each of these.
constexpr std::size_t kLongestName = 80;

void pad(Column& column, std::size_t size) { column.values.resize(size, column.is_whole ? -1 : NAN); }

}  // namespace

const Column* find_column(const std::vector<Column>& columns, std::string_view name) {
  const auto found =
      std::ranges::find(columns, lower_case(name), [](const Column& column) { return lower_case(column.name); });
  return found == columns.end() ? nullptr : &*found;
}

std::vector<std::string> distinct_names(const std::vector<Column>& columns, const std::vector<std::string>& taken,
                                        char blank) {
  std::set<std::string> used(taken.begin(), taken.end());
  std::vector<std::string> names;
  for (const Column& column : columns) {
    std::string stem(shortened(plain_text(column.name), kLongestName));
    if (stem.empty()) stem = "column";
    std::ranges::replace(stem, ' ', blank);
    std::string name = stem;
    for (int copy = 2; !used.insert(lower_case(name)).second; ++copy) name = fmt::format("{}_{}", stem, copy);
    names.push_back(name);
  }
  return names;
}

std::vector<Column> cell_columns(const Features& features) {
  const std::size_t segments = features.segments.size();
  std::vector<Column> merged = features.segment_columns;
  for (const Column& column : features.triangle_columns) {
    auto match = std::ranges::find_if(
        merged, [&](const Column& other) { return other.name == column.name && other.values.size() == segments; });
    if (match == merged.end()) {
      match = merged.insert(match, {column.name, column.is_whole});
      pad(*match, segments);
    }
    match->is_whole = match->is_whole && column.is_whole;
    match->values.insert(match->values.end(), column.values.begin(), column.values.end());
  }
  for (Column& column : merged) pad(column, segments + features.triangles.size());
  return merged;
}

}  // namespace dynascope
