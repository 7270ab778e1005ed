#include "sim/formats/table/column_roles.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/base/text.h"

namespace dynascope {
namespace {

bool has_only(std::string_view cell, std::string_view letters) {
  return cell.find_first_not_of(letters) == std::string_view::npos;
}

// A label such as "CP1" may stand among point numbers.
bool has_no_fractions(const ColumnSample& column) {
  return std::ranges::all_of(column, [](std::string_view cell) {
    return has_only(cell, "0123456789") || !(parse_number(cell) || parse_number(cell, ','));
  });
}

std::size_t count_distinct(const ColumnSample& column) { return std::set(column.begin(), column.end()).size(); }

bool counts_up(const ColumnSample& column) {
  return std::ranges::adjacent_find(column, [](std::string_view a, std::string_view b) {
           return parse_number(a).value_or(NAN) + 1 != parse_number(b).value_or(NAN);
         }) == column.end();
}

}  // namespace

bool may_number_points(const std::vector<ColumnSample>& numeric) {
  if (numeric.size() < 3 || !has_no_fractions(numeric[0])) return false;
  const std::size_t rows = numeric[0].size();
  // In a grid, x counts up along a row in which y stays the same.
  if (count_distinct(numeric[1]) == 1) return false;
  if (numeric.size() == 3) return rows > 3 && counts_up(numeric[0]);
  return count_distinct(numeric[0]) == rows || !has_no_fractions(numeric[1]);
}

bool tags_rows(const ColumnSample& column) {
  const auto is_tag = [](std::string_view cell) {
    return cell.size() <= 2 && has_only(cell, "abcdefghijklmnopqrstuvwxyz");
  };
  const std::size_t kinds = count_distinct(column);
  return kinds > 1 && kinds < column.size() && std::ranges::all_of(column, is_tag);
}

}  // namespace dynascope
