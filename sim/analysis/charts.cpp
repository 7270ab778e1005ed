#include "sim/analysis/charts.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.h"

namespace dynascope {
namespace {

std::string frequency_unit(const SimulationType& type) {
  if (type.time_unit == "s") return "Hz";
  return type.time_unit == "days" ? "1/day" : "";
}

class ChartMaker {
 public:
  ChartMaker(const SimulationType& type, const std::vector<BranchResults>& branches)
      : type_(type), branches_(branches), time_{"time", "Time", type.time_unit} {}

  [[nodiscard]] Chart of_metric(std::size_t index, const std::vector<Reference>& published) const {
    const Quantity& metric = type_.metrics[index];
    Chart chart{metric.name, "", time_, metric};
    for (const BranchResults& branch : branches_) {
      Points& points = chart.curves.emplace_back(ChartCurve{.label = label_of(branch), .colour = branch.colour}).points;
      for (const SeriesRow& row : *branch.series) {
        if (index < row.metrics.size() && std::isfinite(row.metrics[index]))
          points.emplace_back(row.time, row.metrics[index]);
      }
    }
    for (const Reference& reference : published) {
      const auto kind = reference.points.size() == 1 ? ChartCurve::Kind::Level : ChartCurve::Kind::Reference;
      if (reference.metric == metric.name) chart.curves.push_back({reference.source, reference.points, kind});
    }
    return chart;
  }

  void add_probe(const Probe& probe, std::vector<Chart>& charts) const {
    const ProbeRecord* own = record_of(*branches_[0].probes, probe);
    if (own == nullptr || !probe.settings.flag("plotted")) return;
    const auto add = [&](const char* ending, const Quantity& across, const Quantity& up,
                         const auto& points_of) -> Chart& {
      Chart& chart = charts.emplace_back(Chart{probe.name + ending, probe.name, across, up});
      chart.note = own->problem;
      for (const BranchResults& branch : branches_) {
        const ProbeRecord* record = record_of(*branch.probes, probe);
        chart.curves.push_back({label_of(branch), record != nullptr ? points_of(*record) : Points{},
                                probe.type == "histogram" ? ChartCurve::Kind::Bars : ChartCurve::Kind::Line,
                                branch.colour});
      }
      return chart;
    };
    const auto present = [](const ProbeRecord& record) { return record.curve; };
    if (own->columns.empty()) {
      Chart& chart = add("", own->across, own->up, present);
      chart.log_x = chart.log_y = probe.type == "spectrum";
      return;
    }
    const Quantity& measured = own->columns[own->main_column];
    add("", time_, measured, [](const ProbeRecord& record) { return record.series(); });
    if (own->samples.size() == 0 && own->problem.empty()) charts.back().note = "No samples yet";
    if (probe.type == "features") {
      if (probe.settings.flag("sizes")) add(".sizes", own->across, own->up, present);
    } else if (probe.settings.flag("spectrum")) {
      std::vector<double> peaks;
      Chart& chart = add(".spectrum", {"frequency", "Frequency", frequency_unit(type_)},
                         {"amplitude", "Amplitude", measured.unit}, [&](const ProbeRecord& record) {
                           SeriesSpectrum spectrum = record.spectrum();
                           peaks.push_back(spectrum.frequency);
                           return std::move(spectrum.amplitudes);
                         });
      chart.log_x = chart.log_y = true;
      if (std::isfinite(peaks[0])) chart.note = "Peak at " + format_frequency(peaks[0], type_);
    }
  }

 private:
  [[nodiscard]] std::string label_of(const BranchResults& branch) const {
    if (branches_.size() < 2) return "";
    return branch.name.size() > 1 ? branch.name : "Branch " + branch.name;
  }

  const SimulationType& type_;
  const std::vector<BranchResults>& branches_;
  Quantity time_;
};

void apply_style(const PlotStyle& style, Chart& chart) {
  if (const std::string& scale = style.settings.word("x_axis"); scale != "auto") chart.log_x = scale == "log";
  if (const std::string& scale = style.settings.word("y_axis"); scale != "auto") chart.log_y = scale == "log";
  for (const Reference& reference : style.references)
    chart.curves.push_back({reference.source, reference.points, ChartCurve::Kind::Reference});
}

}  // namespace

std::vector<Chart> charts_of(const SimulationType& type, const View& view, const std::vector<BranchResults>& branches,
                             const std::vector<Reference>& published) {
  const ChartMaker maker(type, branches);
  std::vector<Chart> charts;
  for (const Probe& probe : view.probes) maker.add_probe(probe, charts);
  for (std::size_t i = 0; i < type.metrics.size(); ++i) {
    if (std::ranges::count(view.plotted, type.metrics[i].name) > 0) charts.push_back(maker.of_metric(i, published));
  }
  for (Chart& chart : charts) {
    if (view.plots.contains(chart.name)) apply_style(view.plots.at(chart.name), chart);
  }
  return charts;
}

std::string csv_text(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) cell += c == '"' ? "\"\"" : std::string(1, c);
  return cell + "\"";
}

std::string with_unit(const Quantity& quantity) {
  return quantity.unit.empty() ? quantity.label : quantity.label + " (" + quantity.unit + ")";
}

std::string format_frequency(double frequency, const SimulationType& type) {
  return std::string(trimmed(format_number(frequency) + " " + frequency_unit(type)));
}

std::string format_csv(const Chart& chart) {
  const bool names_curves = chart.curves.size() > 1;
  const auto heading = [](const Quantity& quantity) { return with_unit({"", quantity.name, quantity.unit}); };
  std::string text = fmt::format("{}{},{}{}\n", names_curves ? "curve," : "", heading(chart.across), heading(chart.up),
                                 chart.tiles.empty() ? "" : "," + heading(chart.shade));
  for (const ChartTile& tile : chart.tiles)
    text += fmt::format("{},{},{}\n", tile.across.centre, tile.up.centre, tile.value);
  for (const ChartCurve& curve : chart.curves) {
    const std::string label = names_curves ? csv_text(curve.label.empty() ? "This run" : curve.label) + "," : "";
    for (const auto& [x, y] : curve.points) text += std::isfinite(y) ? fmt::format("{}{},{}\n", label, x, y) : "";
  }
  return text;
}

}  // namespace dynascope
