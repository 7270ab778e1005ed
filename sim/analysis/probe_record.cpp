#include "sim/analysis/probe_record.h"

#include <algorithm>

namespace dynascope {
namespace {

std::string power_of(const std::string& unit, int power) {
  if (unit.empty() || power < 2) return power == 1 ? unit : "";
  const bool is_compound = unit.find_first_of("/ ²³") != std::string::npos && unit != "µm";
  return (is_compound ? "(" + unit + ")" : unit) + (power == 2 ? "²" : "³");
}

std::string product_of(const std::string& one, const std::string& other) {
  return one.empty() || other.empty() ? one + other : one + " · " + other;
}

Quantity measured_by(const Probe& probe, const Output& output) {
  Quantity quantity = output.quantity;
  const std::string& component = probe.settings.word("component");
  if (output.type != Output::Type::VectorField || component == "length") return quantity;
  quantity.label = quantity.name;
  std::ranges::replace(quantity.label, '_', ' ');
  quantity.label[0] = static_cast<char>(std::toupper(quantity.label[0]));
  quantity.label += " along " + component;
  quantity.name += "_" + component;
  return quantity;
}

void name_item_columns(ProbeRecord& record, const Output& output, const std::string& length_unit) {
  record.columns = output.attributes;
  const auto wanted = std::ranges::find(record.columns, record.probe.settings.word("attribute"), &Quantity::name);
  record.main_column = wanted == record.columns.end() ? 0 : wanted - record.columns.begin();
  for (const char* axis : {"x", "y", "z"}) record.columns.push_back({axis, axis, length_unit});
}

}  // namespace

SeriesSpectrum ProbeRecord::spectrum() const {
  if (columns.empty()) return {};
  const Points all = series();
  return series_spectrum(
      {std::find_if(all.rbegin(), all.rend(), [](const auto& point) { return !std::isfinite(point.second); }).base(),
       all.end()});
}

Points SampleTable::column(std::size_t index, Index every) const {
  Points points;
  for (std::size_t i = 0; i < size(); ++i) {
    if (i > 0 && row(i)[0] - row(i - 1)[0] > static_cast<double>(every)) points.emplace_back(row(i)[1], kUndefined);
    points.emplace_back(row(i)[1], row(i)[2 + index]);
  }
  return points;
}

std::size_t SampleTable::rows_before(Index step) const {
  std::size_t low = 0;
  for (std::size_t high = size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (row(middle)[0] < static_cast<double>(step)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void SampleTable::put(Index step, double time, std::span<const double> values) {
  const std::size_t at = rows_before(step);
  auto cell = cells_.begin() + static_cast<Index>(at * width_);
  if (at == size() || *cell != static_cast<double>(step)) cell = cells_.insert(cell, width_, static_cast<double>(step));
  cell[1] = time;
  std::ranges::copy(values, cell + 2);
}

void SampleTable::drop_after(Index step) { cells_.resize(rows_before(step + 1) * width_); }

void SampleTable::keep_at_most(std::size_t max_count) {
  if (size() > max_count) cells_.erase(cells_.begin(), cells_.begin() + static_cast<Index>(size() / 4 * width_));
}

const ProbeRecord* record_of(const ProbeRecords& records, const Probe& probe) {
  const ProbeRecord* found = nullptr;
  for (const ProbeRecord& record : records) {
    if ((found == nullptr || record.probe.name == probe.name) && measure_alike(record.probe, probe)) found = &record;
  }
  return found;
}

ProbeRecord blank_record(const SimulationType& type, const Probe& probe, int dimensions) {
  ProbeRecord record{probe};
  const Output* output = type.find_output(probe.settings.word("source"));
  if (output == nullptr) return record;
  const std::string& length = type.length_unit;
  const std::string size = power_of(length, dimensions);
  const Quantity field = probe.type == "item" ? Quantity{} : measured_by(probe, *output);
  if (probe.type == "item") {
    name_item_columns(record, *output, length);
  } else if (probe.type == "point") {
    record.columns = {field};
  } else if (probe.type == "box") {
    record.columns = {{"mean", field.label + ", mean", field.unit},
                      {"minimum", "Minimum", field.unit},
                      {"maximum", "Maximum", field.unit},
                      {"integral", "Integral", product_of(field.unit, size)}};
  } else if (probe.type == "features") {
    record.columns = {{"count", "Count"},
                      {"mean_size", "Mean size", size},
                      {"largest_size", "Largest", size},
                      {"total_size", "Total size", size}};
    record.across = {"rank", "Rank"};
    record.up = {"size", "Size", size};
  } else if (probe.type == "line") {
    record.across = {"distance", "Distance", length};
    record.up = field;
  } else if (probe.type == "histogram") {
    record.across = field;
    record.up = {"count", "Points"};
  } else {
    record.across = {"wavenumber", "Wavenumber", length.empty() ? "" : "rad/" + length};
    record.up = {"density", field.label + ", spectrum", product_of(power_of(field.unit, 2), length)};
  }
  record.samples = SampleTable(record.columns.size());
  record.values.assign(record.columns.size(), kUndefined);
  return record;
}

}  // namespace dynascope
