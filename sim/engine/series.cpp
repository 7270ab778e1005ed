#include "sim/engine/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.h"

namespace dynascope {

void record(Series& series, Run& run) {
  while (!series.empty() && series.back().step >= run.clock().step) series.pop_back();
  series.push_back({run.clock().step, run.clock().time(), run.simulation().metrics()});
}

const SeriesRow& record_among(Series& series, Run& run) {
  SeriesRow row{run.clock().step, run.clock().time(), run.simulation().metrics()};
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
  for (LineReader lines(text); lines.next_line();) {
    const std::string_view line = lines.word();
    std::vector<double> cells;
    for (std::size_t at = 0; at <= line.size();) {
      const std::size_t end = std::min(line.find(',', at), line.size());
      cells.push_back(parse_number(line.substr(at, end - at)).value_or(kUndefined));
      at = end + 1;
    }
    if (cells.size() == columns.size() + 2 && std::abs(cells[0]) < 1e18) {
      series.push_back({static_cast<Index>(cells[0]), cells[1], {cells.begin() + 2, cells.end()}});
    }
  }
  return series;
}

}  // namespace dynascope
