// Points as rows of text: CSV, XYZ and their like.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "sim/io/cell_reader.h"
#include "sim/io/feature_formats.h"
#include "sim/io/table_layout.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

enum class Holds : std::uint8_t { Coordinates, Numbers, Text };

bool is_summary(std::string_view cell) {
  const std::string word = lower_case(cell);
  return word.starts_with("total") || word == "sum" || word == "mean" || word == "average";
}

class TableReader {
 public:
  explicit TableReader(TableLayout layout)
      : layout_(std::move(layout)),
        cells_(layout_.rows, layout_.separator, layout_.first_line),
        holds_(layout_.names.size(), Holds::Numbers),
        row_(holds_.size()),
        columns_(holds_.size()),
        table_{.dimensions = static_cast<int>(layout_.axes.size()), .warnings = layout_.warnings} {
    for (const std::size_t axis : layout_.axes) holds_[axis] = Holds::Coordinates;
    const std::size_t room = std::min({layout_.expected_rows + layout_.expected_rows / 8,
                                       kMostColumnValues / row_.size(), std::size_t{kMostFilePoints}});
    table_.points.reserve(room);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (holds_[i] == Holds::Numbers) columns_[i].reserve(room);
    }
  }

  // A .pts file may hold several scans, each below the count of its points.
  Features read(std::optional<double> declared) {
    while (cells_.next_row()) {
      if (cells_.take_comment_mark()) continue;
      const std::size_t count = read_row();
      if (is_blank_) continue;
      if (declared && count == 1) {
        *declared += row_[0];
      } else {
        add_row(count);
      }
    }
    if (declared && *declared != static_cast<double>(table_.points.size())) {
      throw InputError(fmt::format("it declares {} points but holds {}; the file is truncated, or the count is wrong",
                                   *declared, table_.points.size()));
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::all_of(columns_[i], [](double value) { return std::isnan(value); })) continue;
      table_.point_columns.push_back({.name = layout_.names[i], .values = std::move(columns_[i])});
    }
    return std::move(table_);
  }

 private:
  std::size_t read_row() {
    const char decimal_mark = layout_.decimal_marks[0];
    is_blank_ = true;
    std::size_t count = 0;
    for (; count < row_.size() && cells_.has_cell(); ++count) {
      if (cells_.take_number(row_[count], decimal_mark)) {
        is_blank_ = false;
      } else {
        row_[count] = value_of(cells_.cell(), count);
      }
    }
    // Where blanks separate, a remark at the end of a row may have several words.
    if (layout_.separator == ' ' && holds_.back() == Holds::Text) return count;
    while (cells_.has_cell()) {
      if (cells_.cell().empty()) continue;
      throw InputError(fmt::format(
          "line {}: it has more cells than the table's {} columns. Check for a stray separator or a decimal comma",
          cells_.line_number(), layout_.least_cells));
    }
    return count;
  }

  double value_of(std::string_view cell, std::size_t column) {
    const std::optional<double> number = layout_.number(cell);
    // Files that were joined repeat their header.
    if (!number && (cell.empty() || cell == layout_.names[column])) return NAN;
    is_blank_ = false;
    if (number || holds_[column] == Holds::Text || is_missing(cell)) return number.value_or(NAN);
    const std::string name = quote(plain_text(layout_.names[column]));
    if (holds_[column] == Holds::Coordinates) {
      throw InputError(fmt::format(
          "line {}: {} in {} is not a number. Write it like 1234{}5, or put # before a line that is no point",
          cells_.line_number(), quote(cell), name, layout_.decimal_marks[0]));
    }
    if (is_summary(cell) && !table_.points.empty()) {
      throw InputError(fmt::format("line {}: a row of {} is no point. Remove it", cells_.line_number(), quote(cell)));
    }
    holds_[column] = Holds::Text;
    columns_[column] = std::vector<double>();
    table_.warnings.push_back(fmt::format("The column {} was ignored, because it holds text: {} on line {}.", name,
                                          quote(plain_text(cell)), cells_.line_number()));
    return NAN;
  }

  void add_row(std::size_t count) {
    if (count < layout_.least_cells) {
      throw InputError(
          fmt::format("line {}: it has {} of the table's {} cells; the file may be truncated. Mend or "
                      "remove the line",
                      cells_.line_number(), count, layout_.least_cells));
    }
    const auto value = [&](std::size_t column) { return column < count ? row_[column] : NAN; };
    const std::vector<std::size_t>& axes = layout_.axes;
    table_.points.push_back({value(axes[0]), value(axes[1]), axes.size() == 3 ? value(axes[2]) : 0});
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (holds_[i] == Holds::Numbers) columns_[i].push_back(value(i));
    }
    if (table_.points.size() % 65'536 == 0) check_size(table_.points.size(), columns_.size() - axes.size());
  }

  TableLayout layout_;
  CellReader cells_;
  std::vector<Holds> holds_;
  std::vector<double> row_;
  bool is_blank_ = true;
  std::vector<std::vector<double>> columns_;
  Features table_;
};

}  // namespace

Features parse_point_table(std::string_view bytes, const Path& name) {
  std::string storage;
  const std::string_view text = as_utf8(bytes, storage);
  TableLayout layout = find_layout(text);
  const std::string_view above = text.substr(0, text.size() - layout.rows.size());
  const std::optional<double> first_count = extension_of(name) == ".pts" ? parse_number(trimmed(above)) : std::nullopt;
  return TableReader(std::move(layout)).read(first_count);
}

}  // namespace dynascope
