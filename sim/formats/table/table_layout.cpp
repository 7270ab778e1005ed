#include "sim/formats/table/table_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/axis_names.h"
#include "sim/formats/table/cell_reader.h"
#include "sim/formats/table/column_roles.h"

namespace dynascope {
namespace {

constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kSampleBytes = 1'000'000;

bool is_number(std::string_view cell) { return parse_number(cell) || parse_number(cell, ','); }
bool is_text(std::string_view cell) { return !is_number(cell) && !is_missing(cell); }

struct Row {
  std::string_view::iterator start;
  long line;
  bool is_comment;
  std::vector<std::string_view> cells;
  std::size_t width = 0;  // up to the last cell that is not empty
  std::size_t numbers = 0;
  std::size_t texts = 0;
};

// Some programs put the count of points above them.
bool is_count(const Row& row) {
  return row.width == 1 && row.cells[0].find_first_not_of("0123456789") == std::string_view::npos;
}

using Rows = std::span<const Row>;

std::vector<Row> sample(std::string_view text, char separator) {
  std::vector<Row> rows;
  CellReader reader(text.substr(0, kSampleBytes), separator);
  while (rows.size() < kSampleRows && reader.next_row()) {
    Row row{reader.rest().begin(), reader.line_number(), reader.take_comment_mark()};
    while (reader.has_cell() && row.cells.size() <= kMaxColumns) {
      const std::string_view cell = row.cells.emplace_back(reader.cell());
      if (!cell.empty()) row.width = row.cells.size();
      if (!row.is_comment && is_number(cell)) ++row.numbers;
      if (!row.is_comment && is_text(cell)) ++row.texts;
    }
    if (row.width == 0) continue;
    // Of a run of comments, only the last can be a header.
    if (row.is_comment && !rows.empty() && rows.back().is_comment) rows.pop_back();
    rows.push_back(std::move(row));
  }
  return rows;
}

// Such as "5;1.400", which is left when "0,5;1.400,2" is split at its commas.
bool spans_cells(std::string_view cell) {
  return cell.find_first_of(";\t|") != std::string_view::npos &&
         cell.find_first_not_of("0123456789+-., ;\t|") == std::string_view::npos;
}

// The one that yields the most numbers, and then the least text.
char likeliest_separator(std::string_view text) {
  return std::ranges::max(std::string_view(";\t|, "), {}, [&](char separator) {
    std::pair<std::size_t, long> score;
    for (const Row& row : sample(text, separator)) {
      if (row.numbers < 2 || std::ranges::any_of(row.cells, spans_cells)) continue;
      score.first += row.numbers;
      score.second -= static_cast<long>(row.texts);
    }
    return score;
  });
}

// The median among the rows that could be points.
template <class Measure>
std::size_t typical(Rows rows, Measure measure) {
  std::vector<std::size_t> values;
  for (const Row& row : rows) {
    if (row.numbers >= 2) values.push_back(std::invoke(measure, row));
  }
  if (values.empty()) {
    throw InputError(
        "none of its first rows holds two numbers. Each point needs a row of x, y and perhaps z, with commas, "
        "semicolons, tabs or blanks between them, and no units or thousands separators");
  }
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::vector<std::string> names_in(const Row& row, char separator) {
  std::vector<std::string> names;
  for (const std::string_view cell : row.cells) {
    const bool is_unit = separator == ' ' && !names.empty() && (cell.starts_with('(') || cell.starts_with('['));
    if (is_unit) {
      names.back() += fmt::format(" {}", cell);
    } else {
      std::string& name = names.emplace_back(cell);
      // Within quotes, a quote is written twice.
      for (std::size_t at = 0; (at = name.find("\"\"", at)) != std::string::npos; ++at) name.erase(at, 1);
    }
  }
  return names;
}

// Such as "1,234", which may be a thousand and more.
bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0';
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, char separator)
      : text_(text),
        sample_(sample(text, separator)),
        rows_(sample_),
        width_(typical(rows_, &Row::width)),
        layout_{.separator = separator} {}

  TableLayout find(const std::vector<std::string>& columns) {
    const std::size_t texts = typical(rows_, &Row::texts);
    const auto first_point = std::ranges::find_if(
        rows_, [&](const Row& row) { return row.numbers >= 2 && row.texts <= texts && !names_axes(row); });
    Rows above(rows_.begin(), first_point);
    if (!take_named_header(above, columns.empty())) take_other_header(above, columns.empty());
    if (!columns.empty()) rename(columns);
    if (rows_.empty()) throw InputError("it has a header but no points below it");
    check_size(0, layout_.names.size());
    for (std::size_t i = 0; i < layout_.names.size(); ++i) {
      if (layout_.names[i].empty()) layout_.names[i] = fmt::format("column_{}", i + 1);
    }
    choose_decimal_marks();
    layout_.rows = {rows_.front().start, text_.end()};
    layout_.first_line = rows_.front().line;
    const std::size_t row_bytes = (rows_.back().start - rows_.front().start) / rows_.size();
    layout_.expected_rows = row_bytes == 0 ? 0 : layout_.rows.size() / std::max(row_bytes, layout_.names.size());
    return std::move(layout_);
  }

 private:
  [[nodiscard]] bool names_axes(const Row& row) const {
    const std::vector<std::string> names = names_in(row, layout_.separator);
    const std::vector<std::size_t> axes = named_axes(names);
    if (axes.empty()) return false;
    // A comment or a title may just mention x and y.
    const bool adjoin = axes[0] + 1 == axes[1] || axes[1] + 1 == axes[0];
    const bool fits = names.size() >= width_ && std::min(names.size(), row.width) <= width_;
    return row.is_comment ? adjoin && fits : adjoin || fits || layout_.separator != ' ';
  }

  void rename(const std::vector<std::string>& columns) {
    if (columns.size() > layout_.names.size()) {
      throw InputError(
          fmt::format("it has {} columns, but the parameter columns names {}", layout_.names.size(), columns.size()));
    }
    const std::vector<std::string> header = layout_.names;
    std::ranges::copy(columns, layout_.names.begin());
    layout_.axes = named_axes(columns);
    // A new name with no unit leaves the header's in force.
    layout_.units.resize(header.size());
    for (const std::size_t axis : layout_.axes) {
      if (layout_.units[axis].empty()) layout_.units[axis] = unit_in_name(header[axis]);
    }
  }

  void use_header(const Row& header) {
    layout_.has_header = true;
    layout_.names = names_in(header, layout_.separator);
    layout_.min_cells = std::min(layout_.names.size(), header.width);
  }

  bool take_named_header(Rows above, bool chooses_axes) {
    // A header that is not a comment is the better one.
    const Row* header = nullptr;
    for (const Row& row : above) {
      if (names_axes(row) && (header == nullptr || header->is_comment || !row.is_comment)) header = &row;
    }
    if (header == nullptr) return false;
    use_header(*header);
    layout_.axes = named_axes(layout_.names);
    for (const std::size_t axis : layout_.axes) {
      if (!chooses_axes || std::ranges::count(layout_.names, lower_case(layout_.names[axis]), lower_case) == 1)
        continue;
      throw InputError(fmt::format("line {}: two columns are named {}. Rename one, or set columns", header->line,
                                   quote(layout_.names[axis])));
    }
    rows_ = rows_.subspan(header - rows_.data() + 1);
    if (rows_.empty()) return true;
    const bool holds_units = rows_[0].numbers == 0 && rows_[0].texts > 0;
    if (holds_units && named_axes(names_in(rows_[0], layout_.separator)).empty()) {
      for (const std::string_view cell : rows_[0].cells)
        layout_.units.push_back(
            is_missing(cell)
                ? ""
                : unit_in_name(cell.find_first_of("([") == 0 ? std::string(cell) : fmt::format("({})", cell)));
    }
    if (holds_units || (header->is_comment && is_count(rows_[0]))) rows_ = rows_.subspan(1);
    return true;
  }

  // A row that is damaged or has no values is no title.
  [[nodiscard]] bool resembles_point(const Row& row) const {
    if (row.is_comment) return true;
    if (row.texts == 0) return !is_count(row);
    return row.width == width_ && (is_number(row.cells[0]) || row.numbers > row.texts);
  }

  void take_other_header(Rows above, bool chooses_axes) {
    while (!above.empty() && resembles_point(above.back())) above = above.first(above.size() - 1);
    rows_ = rows_.subspan(above.size());
    const bool has_header = !above.empty() && above.back().numbers == 0 && above.back().width == width_;
    if (has_header) {
      use_header(above.back());
    } else {
      layout_.names.resize(typical(rows_, [](const Row& row) { return row.cells.size(); }));
      layout_.min_cells = width_;
    }
    for (const Row& row : above) {
      if (row.numbers == 0 || is_count(row)) continue;
      layout_.warnings.push_back(fmt::format("Line {} was taken for a title, not a point.", row.line));
    }
    if (chooses_axes) choose_first_numeric_columns(has_header);
  }

  [[nodiscard]] bool is_mostly_numbers(std::size_t column) const {
    long numbers = 0;
    long texts = 0;
    for (const Row& row : rows_) {
      if (row.is_comment || column >= row.cells.size()) continue;
      if (is_number(row.cells[column])) ++numbers;
      if (is_text(row.cells[column])) ++texts;
    }
    return numbers > 0 && numbers >= texts;
  }

  [[nodiscard]] ColumnSample cells_in(std::size_t column) const {
    ColumnSample cells;
    for (const Row& row : rows_) {
      if (row.numbers >= 2 && column < row.cells.size()) cells.push_back(row.cells[column]);
    }
    return cells;
  }

  void note_doubts(bool has_header) {
    std::vector<ColumnSample> numeric;
    numeric.reserve(layout_.axes.size());
    for (const std::size_t column : layout_.axes) numeric.push_back(cells_in(column));
    if (has_header && numeric.size() > 3) {
      layout_.column_doubt = fmt::format("none of its {} numeric columns is named x or y", numeric.size());
    } else if (may_number_points(numeric)) {
      layout_.column_doubt = fmt::format("column {} could be x, or the points' numbers", layout_.axes[0] + 1);
    }
    if (!has_header && layout_.axes[0] > 0 && tags_rows(cells_in(0)))
      layout_.row_doubt = "its rows begin with different tags, so some may not be points";
  }

  void choose_first_numeric_columns(bool has_header) {
    std::vector<std::size_t>& axes = layout_.axes;
    for (std::size_t column = 0; column < layout_.names.size(); ++column) {
      if (is_mostly_numbers(column) && !(has_header && is_id_name(layout_.names[column]))) axes.push_back(column);
    }
    if (axes.size() < 2) {
      throw InputError(
          "it has no two columns of coordinates. Name them x and y in a row above the points, or set columns");
    }
    note_doubts(has_header);
    axes.resize(std::min<std::size_t>(axes.size(), 3));
    if (!has_header) return;
    std::vector<std::string> names(axes.size());
    std::ranges::transform(axes, names.begin(),
                           [&](std::size_t axis) { return quote(plain_text(layout_.names[axis])); });
    layout_.warnings.push_back(
        fmt::format("No columns are named x and y, so the coordinates are {}.", fmt::join(names, ", ")));
  }

  void choose_decimal_marks() {
    long points = 0;
    std::vector<std::string_view> with_commas;
    for (const Row& row : rows_) {
      for (const std::size_t axis : layout_.axes) {
        if (row.is_comment || axis >= row.cells.size() || !is_number(row.cells[axis])) continue;
        if (row.cells[axis].find('.') != std::string_view::npos) ++points;
        if (row.cells[axis].find(',') != std::string_view::npos) with_commas.push_back(row.cells[axis]);
      }
    }
    if (points == 0 && with_commas.empty()) return;
    layout_.decimal_marks = points >= std::ssize(with_commas) ? "." : ",";
    layout_.may_group_thousands = layout_.decimal_marks == "," && layout_.separator != ';' &&
                                  std::ranges::all_of(with_commas, may_group_thousands);
  }

  std::string_view text_;
  std::vector<Row> sample_;
  Rows rows_;
  std::size_t width_;
  TableLayout layout_;
};

}  // namespace

std::optional<double> TableLayout::number(std::string_view cell) const {
  for (const char mark : decimal_marks) {
    if (const std::optional<double> value = parse_number(cell, mark)) return value;
  }
  return std::nullopt;
}

TableLayout find_layout(std::string_view text, const std::vector<std::string>& columns) {
  if (text.substr(0, kSampleBytes).find('\0') != std::string_view::npos) {
    throw InputError("it is not text, or is UTF-16 with no byte-order mark. Save it as CSV in UTF-8");
  }
  LineReader lines(text.substr(0, kSampleBytes));
  lines.next_line();
  const std::string first_line = lower_case(lines.rest_of_line());
  if (first_line.starts_with("ncols") && lines.next_line() && lower_case(lines.word()) == "nrows") {
    throw InputError("it is an ESRI grid, not a table of points. Convert it with 'gdal_translate -of XYZ'");
  }
  const bool is_stated = first_line.size() == 5 && first_line.starts_with("sep=");
  return LayoutFinder(text, is_stated ? lines.rest_of_line()[4] : likeliest_separator(text)).find(columns);
}

}  // namespace dynascope
