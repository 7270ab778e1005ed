// Points as rows of text: CSV, XYZ and their like.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/axis_names.h"
#include "sim/formats/table/cell_reader.h"
#include "sim/formats/table/table_layout.h"

namespace dynascope {
namespace {

enum class Holds : std::uint8_t { Coordinates, Numbers, Text };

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
                                       kMaxColumnValues / row_.size(), std::size_t{kMaxFilePoints}});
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
          cells_.line_number(), layout_.min_cells));
    }
    return count;
  }

  double value_of(std::string_view cell, std::size_t column) {
    const std::optional<double> number = layout_.number(cell);
    // Files that were joined repeat their header.
    if (!number && (cell.empty() || cell == layout_.names[column])) return NAN;
    is_blank_ = false;
    if (!number && (column == 0 || holds_[column] == Holds::Numbers) && !table_.points.empty() &&
        is_summary_label(cell))
      throw InputError(fmt::format("line {}: a row of {} is no point. Remove it", cells_.line_number(), quote(cell)));
    if (number || holds_[column] == Holds::Text || is_missing(cell)) return number.value_or(NAN);
    const std::string name = quote(plain_text(layout_.names[column]));
    if (holds_[column] == Holds::Coordinates) {
      throw InputError(fmt::format(
          "line {}: {} in {} is not a number. Write it like 1234{}5, or put # before a line that is no point",
          cells_.line_number(), quote(cell), name, layout_.decimal_marks[0]));
    }
    holds_[column] = Holds::Text;
    columns_[column] = std::vector<double>();
    table_.warnings.push_back(fmt::format("The column {} was ignored, because it holds text: {} on line {}.", name,
                                          quote(plain_text(cell)), cells_.line_number()));
    return NAN;
  }

  void add_row(std::size_t count) {
    if (count < layout_.min_cells) {
      throw InputError(
          fmt::format("line {}: it has {} of the table's {} cells; the file may be truncated. Mend or "
                      "remove the line",
                      cells_.line_number(), count, layout_.min_cells));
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

// Leica's .pts has x, y and z, and then an intensity, a colour or both.
void name_pts_columns(TableLayout& layout) {
  if (layout.axes[0] != 0) layout.row_doubt = "its rows begin with text, which a point's row in a .pts file does not";
  const std::size_t width = layout.min_cells;
  if (width == 4 || width == 7) layout.names[3] = "intensity";
  if (width == 6 || width == 7) std::ranges::copy(std::array{"red", "green", "blue"}, &layout.names[width - 3]);
}

void refuse_if_ambiguous(const TableLayout& layout, const PointOptions& options, bool starts_with_xyz) {
  if (!layout.row_doubt.empty() && !options.takes_first_numbers)
    throw InputError(layout.row_doubt +
                     ". Remove the rows that are no points, and set columns, as in columns=tag,x,y,z");
  if (!layout.column_doubt.empty() && !starts_with_xyz && !options.takes_first_numbers)
    throw InputError(layout.column_doubt +
                     ". Set columns to their order, as in columns=x,y,z or columns=id,northing,easting,z");
  if (layout.may_group_thousands && !options.has_decimal_commas) {
    throw InputError(
        "its commas may be decimal ones or may separate thousands. Set input.decimal_comma = true, or save it with no "
        "thousands separators");
  }
}

}  // namespace

PointFile parse_point_table(std::string_view bytes, const Path& name, const PointOptions& options) {
  std::string storage;
  const std::string_view text = as_utf8(bytes, storage);
  TableLayout layout = find_layout(text, options.columns);
  const std::string extension = extension_of(name);
  const std::string_view above = text.substr(0, text.size() - layout.rows.size());
  const std::optional<double> first_count = extension == ".pts" ? parse_number(trimmed(above)) : std::nullopt;
  if (extension == ".pts" && !layout.has_header && options.columns.empty()) name_pts_columns(layout);
  // A count of points marks Leica's layout, and three columns in a .xyz file are what its name says.
  refuse_if_ambiguous(layout, options, first_count || (extension == ".xyz" && layout.min_cells == 3));

  std::array<std::string, 3> units;
  layout.units.resize(layout.names.size());
  for (std::size_t axis = 0; axis < layout.axes.size(); ++axis) {
    units[axis] = unit_in_name(layout.names[layout.axes[axis]]);
    if (units[axis].empty()) units[axis] = layout.units[layout.axes[axis]];
  }
  return {TableReader(std::move(layout)).read(first_count), units};
}

}  // namespace dynascope
