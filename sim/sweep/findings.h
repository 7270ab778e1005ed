// Summaries across a sweep's cases: curves, heat maps, effect sizes and convergence.
#pragma once

#include "sim/analysis/charts.h"
#include "sim/sweep/outcome.h"
#include "sim/sweep/statistics.h"

namespace dynascope::sweep {

// A factor's value on an axis: the number itself, or its place in the list from 1. With no factors, it is the seed.
double position_of(const Plan& plan, const Case& one, std::size_t factor);

// A measure's mean against one factor, with its interval as a band, and a curve for each value of another. Cases that
// differ in a third are pooled. A sampled factor gives dots.
Chart curve_chart(const Plan& plan, const Outcomes& outcomes, const Quantity& measure, std::size_t across,
                  std::optional<std::size_t> by);

// A measure's mean over two factors. A sampled factor is cut into equal parts.
Chart heat_map(const Plan& plan, const Outcomes& outcomes, const Quantity& measure, std::size_t across, std::size_t up);

struct GridError {
  std::string measure;
  double finest;
  Convergence found;
};

struct Findings {
  std::string comparisons;  // CSV, or empty
  std::string convergence;
  std::vector<GridError> grid_errors;  // the rows of `convergence`
  std::vector<std::string> sentences;
};

// A factor with two values makes its first the control and its second the treated. One named resolution or time_step,
// with three or more, has an order of convergence. Both are worked out apart for each value of the other factors. The
// sentences are for the measures that are named.
Findings findings_of(const Plan& plan, const Outcomes& outcomes, const std::vector<std::string>& named);

}  // namespace dynascope::sweep
