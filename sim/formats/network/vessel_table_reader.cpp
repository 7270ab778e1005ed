// Tables of nodes and of segments, in one text or two. A table of segments that has its ends' places needs no other.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/network/vessel_reader.h"
#include "sim/formats/table/axis_names.h"
#include "sim/formats/table/cell_reader.h"

namespace dynascope {
namespace {

using Names = std::vector<std::string>;

const Names kFrom = {"from",     "source",    "start",      "node1",   "nodea",  "n1",
                     "fromnode", "startnode", "sourcenode", "node1id", "startid"};
const Names kTo = {"to",     "target",  "end",        "node2",   "nodeb", "n2",
                   "tonode", "endnode", "targetnode", "node2id", "endid"};

constexpr std::array kSeparators = {',', ';', '\t', '|', ' '};

Names start_names(int axis) {
  const std::string a(1, "xyz"[axis]);
  return {a, "pos" + a, a + "pos", "position" + a, a + "position", a + "coord", a + "1", "start" + a, a + "start"};
}
Names end_names(int axis) {
  const std::string a(1, "xyz"[axis]);
  return {a + "2", "end" + a, a + "end"};
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  CellReader reader(line, separator);
  for (reader.next_row(); reader.has_cell();) cells.push_back(reader.cell());
  return cells;
}

struct Row {
  long line;
  std::string_view text;
};

struct Table {
  char separator;
  std::vector<Heading> headings;
  std::vector<Row> rows;

  // Negative if there is none.
  [[nodiscard]] int column(const Names& names) const {
    for (const std::string& name : names) {
      const auto found = std::ranges::find(headings, name, &Heading::stem);
      if (found != headings.end()) return static_cast<int>(found - headings.begin());
    }
    return -1;
  }
  [[nodiscard]] bool has_radius() const {
    return std::ranges::any_of(headings, [](const Heading& h) { return h.to_radius().has_value(); });
  }
  [[nodiscard]] bool has_places() const { return column(start_names(0)) >= 0 && column(start_names(1)) >= 0; }
  [[nodiscard]] bool has_end_places() const { return has_places() && column(end_names(0)) >= 0; }
  [[nodiscard]] bool has_references() const { return column(kFrom) >= 0 && column(kTo) >= 0; }
  [[nodiscard]] bool is_of_segments() const { return has_references() || has_end_places(); }
};

std::optional<Table> table_headed(std::string_view line) {
  constexpr std::size_t kLongestHeader = 10'000;
  if (line.size() > kLongestHeader || line.find_first_of("0123456789-.") == line.find_first_not_of("\" \t"))
    return std::nullopt;
  for (const char separator : kSeparators) {
    if (line.find(separator) == std::string_view::npos) continue;
    Table table{separator};
    for (const std::string_view cell : cells_of(line.substr(line.starts_with('#') ? 1 : 0), separator))
      table.headings.emplace_back(cell);
    // A title may say "from" and "to" too.
    const bool is_prose = separator == ' ' && !table.has_places() && !table.has_radius() && table.headings.size() > 3;
    if ((table.has_places() || table.is_of_segments()) && !is_prose) return table;
  }
  return std::nullopt;
}

// The present line, and the further ones that a cell in quotes runs over.
std::string_view take_record(LineReader& lines) {
  const std::string_view line = lines.rest_of_line();
  if (std::ranges::count(line, '"') % 2 == 0) return line;
  const std::string_view text(line.begin(), lines.rest().end());
  auto end = line.end();
  for (const char separator : kSeparators) {
    CellReader cells(text, separator);
    for (cells.next_row(); cells.has_cell();) cells.cell();
    end = std::max(end, cells.rest().begin());
  }
  while (lines.rest().begin() < end) lines.next_line();
  return {line.begin(), end};
}

// A spreadsheet's sums have their label in the first cell that is filled.
bool is_summary(std::string_view row, char separator) {
  CellReader cells(row, separator);
  std::string_view label;
  for (cells.next_row(); label.empty() && cells.has_cell();) label = cells.cell();
  return is_summary_label(label);
}

// Whatever comes before the first header is a title, and so is a line of text just above another.
void find_tables(std::string_view text, std::vector<Table>& tables) {
  const std::size_t before = tables.size();
  const char* start = text.data();
  for (LineReader lines(text); lines.next_line(); start = lines.rest().data()) {
    const long number = lines.line_number();
    std::string_view line = take_record(lines);
    // Tabs at the start are empty cells.
    while (line.data() > start && line.data()[-1] == '\t') line = {line.data() - 1, line.size() + 1};
    if (std::optional<Table> table = table_headed(line)) {
      if (tables.size() > before && !tables.back().rows.empty()) {
        const std::vector<std::string_view> cells = cells_of(tables.back().rows.back().text, tables.back().separator);
        if (std::ranges::none_of(cells,
                                 [](std::string_view cell) { return parse_number(cell) || parse_number(cell, ','); }))
          tables.back().rows.pop_back();
      }
      tables.push_back(std::move(*table));
    } else if (tables.size() > before && !line.starts_with('#') &&
               line.find_first_not_of(",;|\t \"") != std::string_view::npos) {
      tables.back().rows.push_back({number, line});
      if (tables.back().rows.size() > 2 * kMaxVesselSegments)
        throw InputError(fmt::format("it is over the limit of {} segments", kMaxVesselSegments));
    }
  }
}

// The cells of a table's rows, one row at a time.
class Cursor {
 public:
  Cursor(const Table& table, const char* what) : table_(table), what_(what) {}

  void move_to(const Row& row) {
    line_ = row.line;
    cells_ = cells_of(row.text, table_.separator);
    while (cells_.size() > table_.headings.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > table_.headings.size())
      fail(fmt::format("it has {} cells under {} names. Check the separator and the decimal mark", cells_.size(),
                       table_.headings.size()));
  }

  [[nodiscard]] std::string_view text(int column) const {
    return column >= 0 && column < std::ssize(cells_) ? cells_[column] : "";
  }

  // NaN if the cell is empty.
  double number(int column) {
    const std::string_view cell = text(column);
    if (is_missing(cell) && !is_spreadsheet_error(cell)) return NAN;
    const std::size_t at = cell.find_first_of(".,");
    if (at != std::string_view::npos && mark_ == 0) mark_ = cell[at];
    const std::optional<double> value = parse_number(cell, mark_ == 0 ? '.' : mark_);
    if (!value || std::isinf(*value))
      fail(
          fmt::format("{} under {} is not a number like the others", quote(cell), quote(table_.headings[column].stem)));
    return *value;
  }

  double length(int column, double unit) { return number(column) * table_.headings[column].to_micrometres(unit); }

  Double3 place(const std::array<int, 3>& columns, double unit) {
    Double3 p;
    for (int axis = 0; axis < 3; ++axis) {
      p[axis] = columns[axis] < 0 ? 0 : length(columns[axis], unit);
      if (!std::isfinite(p[axis])) fail(fmt::format("its {} is missing or not finite", "xyz"[axis]));
    }
    return p;
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw InputError(fmt::format("line {} of the {}: {}", line_, what_, why));
  }

 private:
  const Table& table_;
  const char* what_;
  std::vector<std::string_view> cells_;
  long line_ = 0;
  char mark_ = 0;
};

std::array<int, 3> axis_columns(const Table& table, Names (*names)(int)) {
  return {table.column(names(0)), table.column(names(1)), table.column(names(2))};
}

// "7" and "7.0" are one node.
std::string as_id(std::string_view cell) {
  const std::optional<double> number = parse_number(cell, cell.find(',') == std::string_view::npos ? '.' : ',');
  return number ? fmt::format("{}", *number) : lower_case(cell);
}

class Reader {
 public:
  explicit Reader(double unit) : unit_(unit) {}

  void read_nodes(const Table& table) {
    const int id = table.column({"id", "node", "nodeid", "name", "index", "number", ""});
    const int boundary = table.column({"boundarypressure"});
    const int pressure = boundary >= 0 ? boundary : table.column({"pressure", "p"});
    const int radius = find_radius(table.headings);
    const std::array<int, 3> axes = axis_columns(table, start_names);
    vessels_.pressures_are_boundary = boundary >= 0;
    has_ids_ = id >= 0;
    Cursor cursor(table, "nodes");
    for (const Row& row : table.rows) {
      cursor.move_to(row);
      if (has_ids_ && !numbers_.try_emplace(as_id(cursor.text(id)), vessels_.points.size()).second)
        cursor.fail(fmt::format("node {} is there twice", quote(cursor.text(id))));
      vessels_.points.push_back(cursor.place(axes, unit_));
      if (pressure >= 0) vessels_.pressures.push_back(cursor.number(pressure) * table.headings[pressure].to_mmhg());
      if (radius >= 0) node_radii_.push_back(cursor.length(radius, unit_) * *table.headings[radius].to_radius());
    }
  }

  MeasuredVessels read_segments(const Table& table) {
    const int radius = find_radius(table.headings);
    if (radius < 0 && node_radii_.empty()) throw InputError("it has no column 'radius' or 'diameter'");
    const bool by_reference = table.has_references() && !vessels_.points.empty();
    if (!by_reference && !table.has_end_places()) {
      throw InputError(
          "its segments name nodes, and there is no table of nodes with the columns id, x, y and z. Put that "
          "in the same file, or beside it, as nodes.csv is beside segments.csv");
    }
    const std::array ends = {table.column(kFrom), table.column(kTo)};
    if (by_reference && !has_ids_) number_by_row(table, ends);
    const std::array places = {axis_columns(table, start_names), axis_columns(table, end_names)};
    const int id = table.column({"id", "segment", "segmentid", "edge", "name"});
    const int length = table.column({"length"});
    Cursor cursor(table, "segments");
    for (const Row& row : table.rows) {
      cursor.move_to(row);
      const auto end = [&](int k) {
        return by_reference ? node_named(cursor, ends[k]) : new_node(cursor.place(places[k], unit_));
      };
      const Segment segment = vessels_.segments.emplace_back(Segment{end(0), end(1)});
      vessels_.radii.push_back(radius >= 0 ? cursor.length(radius, unit_) * *table.headings[radius].to_radius()
                                           : mean_radius(node_radii_[segment.from], node_radii_[segment.to]));
      if (length >= 0) vessels_.lengths.push_back(cursor.length(length, unit_));
      vessels_.names.push_back(id >= 0 ? fmt::format("segment {} (line {})", quote(cursor.text(id)), row.line)
                                       : fmt::format("the segment on line {}", row.line));
    }
    if (!by_reference) {
      join_equal_points(vessels_);
      mark_repeats(vessels_);
    }
    return std::move(vessels_);
  }

 private:
  int new_node(Double3 place) {
    vessels_.points.push_back(place);
    if (!vessels_.pressures.empty()) vessels_.pressures.push_back(NAN);
    if (!node_radii_.empty()) node_radii_.push_back(NAN);
    return static_cast<int>(vessels_.points.size()) - 1;
  }

  int node_named(const Cursor& cursor, int column) {
    const auto found = numbers_.find(as_id(cursor.text(column)));
    if (found == numbers_.end())
      cursor.fail(fmt::format("node {} is not in the table of nodes", quote(cursor.text(column))));
    return found->second;
  }

  // Nodes with no ids are counted from 0 or from 1, whichever the segments show.
  void number_by_row(const Table& segments, const std::array<int, 2>& ends) {
    const auto count = static_cast<int>(vessels_.points.size());
    bool has_zero = false;
    bool has_last = false;
    Cursor cursor(segments, "segments");
    for (const Row& row : segments.rows) {
      cursor.move_to(row);
      for (const int column : ends) {
        has_zero |= cursor.number(column) == 0;
        has_last |= cursor.number(column) == count;
      }
    }
    if (!has_zero && !has_last)
      throw InputError("it is not clear whether the nodes count from 0 or from 1. Give them a column 'id'");
    for (int i = 0; i < count; ++i) numbers_[as_id(std::to_string(has_zero ? i : i + 1))] = i;
  }

  double unit_;
  MeasuredVessels vessels_;
  bool has_ids_ = false;
  std::unordered_map<std::string, int> numbers_;
  std::vector<double> node_radii_;
};

}  // namespace

bool has_segment_table(std::string_view text) {
  bool has_radius = false;
  for (LineReader lines(text); lines.next_line();) {
    const std::optional<Table> table = table_headed(take_record(lines));
    if (!table) continue;
    has_radius |= table->has_radius();
    // Lines with only their ends' places may be an outline.
    if (table->is_of_segments()) return has_radius || !table->has_places();
    if (!has_radius && table->column({"id", "node", "nodeid", "name", "boundarypressure", "pressure"}) < 0)
      return false;
  }
  return false;
}

MeasuredVessels parse_vessel_tables(const std::vector<std::string_view>& texts, double unit) {
  std::vector<Table> tables;
  for (const std::string_view text : texts) find_tables(text, tables);
  std::size_t summaries = 0;
  for (Table& table : tables)
    summaries += std::erase_if(table.rows, [&](const Row& row) { return is_summary(row.text, table.separator); });
  const auto of_segments = std::ranges::count_if(tables, &Table::is_of_segments);
  if (of_segments == 0) {
    throw InputError(
        "it has no table of segments, with the columns from, to and radius. Put that in the same file, or "
        "beside it, as segments.csv is beside nodes.csv");
  }
  if (of_segments > 1 || tables.size() > 2) throw InputError("it has more than one table of nodes or of segments");
  Reader reader(unit);
  if (tables.size() == 2) reader.read_nodes(tables[tables[0].is_of_segments() ? 1 : 0]);
  MeasuredVessels vessels = reader.read_segments(*std::ranges::find_if(tables, &Table::is_of_segments));
  if (std::ranges::none_of(tables, [](const Table& table) { return table.column(start_names(2)) >= 0; }))
    vessels.warnings.emplace_back("The file has no column 'z', so the network is taken to be flat.");
  if (summaries > 0) vessels.warnings.push_back(fmt::format("Rows of totals or means left out: {}.", summaries));
  return vessels;
}

}  // namespace dynascope
