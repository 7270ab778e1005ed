#include "sim/scene/curve_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/table/axis_names.h"
#include "sim/formats/table/cell_reader.h"
#include "sim/formats/table/table_layout.h"

namespace dynascope {
namespace {

constexpr std::size_t kMaxBytes = 32'000'000;

// Without a unit in brackets.
std::string bare_name(const std::string& name) { return lower_case(trimmed(name.substr(0, name.find_first_of("([")))); }

// What brings a column to the plot's unit; 1 if either names none.
double factor_of(const std::string& name, const std::string& plot_unit) {
  const std::string unit = bracketed_unit(name);
  if (unit.empty() || plot_unit.empty()) return 1;
  if (const std::optional<double> ratio = unit_ratio(unit, plot_unit)) return *ratio;
  throw InputError(
      fmt::format("its column {} cannot be converted to {}. Give it in that unit", quote(plain_text(name)), plot_unit));
}

// Empty for a plot that is not a metric's.
std::string unit_of_metric(const SimulationType* type, const std::string& plot) {
  if (type == nullptr) return "";
  const auto metric = std::ranges::find(type->metrics, plot, &Quantity::name);
  return metric != type->metrics.end() ? metric->unit : "";
}

std::vector<Reference> parse_curves(std::string_view text, const std::string& plot, const SimulationType* type) {
  const TableLayout layout = find_layout(text);
  if (layout.may_group_thousands)
    throw InputError("its commas may be decimal ones or may separate thousands. Save it with decimal points");
  const auto column_named = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(layout.names, lower_case(name), bare_name) - layout.names.begin();
  };
  const std::size_t width = layout.names.size();
  const std::size_t across = column_named("time") < width ? column_named("time") : layout.axes[0];
  std::vector<Reference> curves(width, {plot});
  // A column of words alone is no curve, and no fault.
  std::vector<std::string> first_words(width);
  std::size_t rows = 0;
  for (CellReader reader(layout.rows, layout.separator, layout.first_line); reader.next_row();) {
    if (reader.take_comment_mark()) continue;
    std::vector<std::string_view> cells;
    while (reader.has_cell() && cells.size() <= width) cells.push_back(reader.cell());
    if (std::ranges::all_of(cells, is_missing)) continue;
    if (cells.size() < layout.min_cells || (cells.size() > width && !cells.back().empty()))
      throw InputError(fmt::format("line {}: it does not have the table's {} cells. Mend or remove it",
                                   reader.line_number(), layout.min_cells));
    cells.resize(width);
    if (++rows > kMaxCurvePoints)
      throw InputError(fmt::format("it has more rows than the limit of {}. Thin them out", kMaxCurvePoints));
    const double x = layout.number(cells[across]).value_or(kUndefined);
    for (std::size_t i = 0; i < width; ++i) {
      const std::optional<double> y = layout.number(cells[i]);
      if (!y && !is_missing(cells[i]) && first_words[i].empty())
        first_words[i] = fmt::format("line {}: {} is not a number", reader.line_number(), quote(cells[i]));
      if (y && std::isfinite(x) && std::isfinite(*y)) curves[i].points.emplace_back(x, *y);
      if (!first_words[i].empty() && (i == across || !curves[i].points.empty())) throw InputError(first_words[i]);
    }
  }
  std::vector<Reference> kept;
  const std::size_t wanted = column_named(plot);
  for (std::size_t i = 0; i < width; ++i) {
    if (i == across || curves[i].points.empty() ||
        (wanted < width ? i != wanted : bare_name(layout.names[i]) == "step" || bare_name(layout.names[i]) == "id"))
      continue;
    const bool is_in_time = type != nullptr && (bare_name(layout.names[across]) == "time" ||
                                                unit_ratio(bracketed_unit(layout.names[across]), "s"));
    const double x_factor = factor_of(layout.names[across], is_in_time ? type->time_unit : "");
    const double y_factor = factor_of(layout.names[i], unit_of_metric(type, plot));
    for (auto& [x, y] : curves[i].points) {
      x *= x_factor;
      y *= y_factor;
    }
    curves[i].source = plain_text(shortened(layout.names[i], 80));
    kept.push_back(std::move(curves[i]));
  }
  if (kept.empty()) throw InputError("it has no two columns of numbers");
  return kept;
}

}  // namespace

std::vector<Reference> read_columns(const Path& path, const std::string& plot, const SimulationType* type) {
  const std::string text = as_utf8(read_file(path, kMaxBytes));
  try {
    return parse_curves(text, plot, type);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

std::vector<Reference> read_curves(const Path& path, const std::string& plot, const SimulationType* type) {
  std::vector<Reference> curves = read_columns(path, plot, type);
  if (curves.size() == 1) curves[0].source = plain_text(path.stem().string());
  return curves;
}

void add_references(PlotStyle& style, const std::vector<Reference>& curves) {
  if (const std::size_t total = style.references.size() + curves.size(); total > kMaxCurves) {
    throw InputError(
        fmt::format("that makes {} reference curves, and a plot takes {}. Remove some, or name one column {}", total,
                    kMaxCurves, quote(curves[0].metric)));
  }
  style.references.insert(style.references.end(), curves.begin(), curves.end());
}

}  // namespace dynascope
