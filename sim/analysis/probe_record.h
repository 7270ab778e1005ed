// What a probe has measured.
#pragma once

#include "sim/analysis/spectra.h"
#include "sim/scene/probes.h"

namespace dynascope {

// Rows of a step, a time and some values, in order.
class SampleTable {
 public:
  explicit SampleTable(std::size_t values = 0) : width_(2 + values) {}

  [[nodiscard]] std::size_t size() const { return cells_.size() / width_; }
  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return std::span(cells_).subspan(i * width_, width_);
  }
  // Against time. Where rows are over `every` steps apart, an undefined value lies between them.
  [[nodiscard]] Points column(std::size_t index, Index every) const;

  // In place of any row at that step.
  void put(Index step, double time, std::span<const double> values);
  void drop_after(Index step);
  // If there are more than `max_count` rows, the earliest quarter goes.
  void keep_at_most(std::size_t max_count);

 private:
  [[nodiscard]] std::size_t rows_before(Index step) const;

  std::size_t width_;
  std::vector<double> cells_;
};

struct ProbeRecord {
  Probe probe;
  std::vector<Quantity> columns;
  std::size_t main_column = 0;  // the one to plot
  SampleTable samples{0};

  // These are of the present state.
  std::vector<double> values;  // one for each column
  Quantity across;             // a curve's axes
  Quantity up;
  Points curve;
  std::string problem;  // why it measures nothing

  // Of the main column.
  [[nodiscard]] Points series() const { return samples.column(main_column, probe.settings.integer("every")); }
  [[nodiscard]] SeriesSpectrum spectrum() const;
};

using ProbeRecords = std::vector<ProbeRecord>;

// One that measures the same, and of that name if there is one, so a renamed probe keeps its past. Otherwise null.
const ProbeRecord* record_of(const ProbeRecords& records, const Probe& probe);

// Empty, but with its columns and axes named.
ProbeRecord blank_record(const SimulationType& type, const Probe& probe, int dimensions);

}  // namespace dynascope
