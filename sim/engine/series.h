// A run's metrics over time.
#pragma once

#include <string>
#include <vector>

#include "sim/engine/run.h"

namespace dynascope {

struct SeriesRow {
  Index step;
  double time;
  std::vector<double> metrics;
};

using Series = std::vector<SeriesRow>;

// Adds the present state, in place of any row at or past its step.
void record(Series& series, Run& run);

// The same, but later rows stay.
const SeriesRow& record_among(Series& series, Run& run);

// Undefined values are empty cells.
std::string format_csv(const std::vector<Quantity>& columns, const Series& series);
// Reads what format_csv wrote, by the names in its header. It skips any row that is not like that.
Series parse_csv(const std::vector<Quantity>& columns, std::string_view text);

}  // namespace dynascope
