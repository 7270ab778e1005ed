#include "sim/engine/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.h"
#include "sim/base/time_function.h"

namespace dynascope {

void record(Series& series, Run& run) {
  while (!series.empty() && series.back().step >= run.clock().step) series.pop_back();
  series.push_back({run.clock().step, run.clock().time(), run.metrics()});
}

const SeriesRow& record_among(Series& series, Run& run) {
  SeriesRow row{run.clock().step, run.clock().time(), run.metrics()};
  const auto at = std::ranges::lower_bound(series, row.step, {}, &SeriesRow::step);
  if (at == series.end() || at->step != row.step) return *series.insert(at, std::move(row));
  return *at = std::move(row);
}

std::string format_csv(const std::vector<Quantity>& columns, const Series& series) {
  std::string text = "step,time";
  for (const Quantity& metric : columns) text += "," + metric.name;
  for (const SeriesRow& row : series) {
    text += fmt::format("\n{},{}", row.step, row.time);
    for (const double value : row.metrics) text += std::isfinite(value) ? fmt::format(",{}", value) : ",";
  }
  return text + "\n";
}

Series parse_csv(const std::vector<Quantity>& columns, std::string_view text) {
  Series series;
  LineReader lines(text);
  const std::vector<std::string_view> names = list_items(lines.next_line() ? lines.word() : "");
  std::vector<std::size_t> places;
  places.reserve(columns.size());
  for (const Quantity& column : columns) places.push_back(std::ranges::find(names, column.name) - names.begin());
  while (lines.next_line()) {
    const std::vector<std::string_view> cells = list_items(lines.word());
    const auto number = [&](std::size_t i) {
      return i < cells.size() ? parse_number(cells[i]).value_or(kUndefined) : kUndefined;
    };
    if (cells.size() != names.size() || !(std::abs(number(0)) < 1e18)) continue;
    SeriesRow& row = series.emplace_back(SeriesRow{static_cast<Index>(number(0)), number(1)});
    std::ranges::transform(places, std::back_inserter(row.metrics), number);
  }
  return series;
}

}  // namespace dynascope
