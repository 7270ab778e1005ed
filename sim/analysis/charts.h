// What a plot shows, apart from how it is drawn.
#pragma once

#include "sim/analysis/probe_record.h"
#include "sim/engine/series.h"

namespace dynascope {

// What has been measured along one branch.
struct BranchResults {
  std::string name;
  std::shared_ptr<const Series> series = std::make_shared<const Series>();
  std::shared_ptr<const ProbeRecords> probes = std::make_shared<const ProbeRecords>();

  int colour = 0;  // it outlasts a change of name

  bool operator==(const BranchResults&) const = default;
};

struct ChartCurve {
  // A level has one point, which stands for all times.
  enum class Kind : std::uint8_t { Line, Bars, Dots, Reference, Level };
  std::string label;
  Points points;
  Kind kind = Kind::Line;
  int colour = 0;
  Points band;  // an outline to shade
};

// A cell of a heat map.
struct ChartTile {
  struct Span {
    double from;
    double centre;
    double to;
  };
  Span across;
  Span up;
  double value;
};

struct Chart {
  std::string name;  // one of View::plot_names
  std::string title;
  Quantity across;
  Quantity up;
  bool log_x = false;
  bool log_y = false;
  std::vector<ChartCurve> curves;
  std::string note;
  bool marks_points = false;
  std::vector<ChartTile> tiles;
  Quantity shade;  // what their colours stand for

  [[nodiscard]] bool is_over_time() const { return across.name == "time"; }
};

// Those that the view asks for, probes first, with a curve for each branch.
std::vector<Chart> charts_of(const SimulationType& type, const View& view, const std::vector<BranchResults>& branches,
                             const std::vector<Reference>& published);

// "Speed (m/s)".
std::string with_unit(const Quantity& quantity);
// "3.02 Hz".
std::string format_frequency(double frequency, const SimulationType& type);

// Quoted, and never taken for a formula by a spreadsheet.
std::string csv_text(const std::string& text);
// One row for each point. With several curves, a first column names them.
std::string format_csv(const Chart& chart);

}  // namespace dynascope
