// Works out from its first rows how a table of points is laid out.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

struct TableLayout {
  char separator = ' ';
  // The likelier first. There are both only if the first rows show neither.
  std::string_view decimal_marks = ".,";
  std::vector<std::string> names;  // of every column
  std::size_t min_cells = 0;       // in a row; the rest come from trailing separators
  std::vector<std::string> units;  // from a row below the header; empty if there is none
  std::vector<std::size_t> axes;   // the columns of x, y and perhaps z
  std::string_view rows;           // the text below the titles and the header
  long first_line = 1;
  std::size_t expected_rows = 0;
  std::vector<std::string> warnings;
  bool has_header = false;
  // Why the columns that no name fixes may not be x, y and z. Empty if nothing says so.
  std::string column_doubt;
  std::string row_doubt;             // likewise, why some rows may not be points
  bool may_group_thousands = false;  // its commas were taken for decimal ones, on no evidence

  [[nodiscard]] std::optional<double> number(std::string_view cell) const;
};

// `columns` name the first columns, in place of any header. Throws InputError if `text` is no such table.
TableLayout find_layout(std::string_view text, const std::vector<std::string>& columns = {});

}  // namespace dynascope
