// The lines of a VTK PolyData file as vessels, with a radius on each line or at each point.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/network/vessel_reader.h"
#include "sim/formats/vtk/vtk_xml.h"

namespace dynascope {
namespace {

using namespace xml;
using xml::Element;

template <class Stored>
std::vector<double> read_as(Document& document, Element& array, std::size_t count, int type) {
  std::vector<Stored> values(count);
  if (count > 0 && document.read(array, values.data(), count, type) != count)
    throw InputError(fmt::format("its array {} has fewer than {} values. It is cut short or damaged",
                                 quote(attribute(array, "Name", "")), count));
  return {values.begin(), values.end()};
}

std::vector<double> read_numbers(Document& document, Element& array, std::size_t count) {
  int type = 0;
  array.GetWordTypeAttribute("type", type);
  const std::string name = attribute(array, "type");
  if (name == "Float64") return read_as<double>(document, array, count, type);
  if (name == "Float32") return read_as<float>(document, array, count, type);
  if (name.ends_with("Int64")) return read_as<std::int64_t>(document, array, count, type);
  if (name.ends_with("Int32")) return read_as<std::int32_t>(document, array, count, type);
  if (name == "UInt16") return read_as<std::uint16_t>(document, array, count, type);
  if (name == "Int16") return read_as<std::int16_t>(document, array, count, type);
  if (name == "UInt8") return read_as<std::uint8_t>(document, array, count, type);
  if (name == "Int8") return read_as<std::int8_t>(document, array, count, type);
  throw InputError(fmt::format("its array {} is of type {}, which is not a number", quote(attribute(array, "Name", "")),
                               quote(name)));
}

std::size_t checked_count(double count, const char* what) {
  if (!(count >= 0 && count <= 2 * kMaxVesselSegments))
    throw InputError(
        fmt::format("its count of {} is damaged, or over the limit of {} segments", what, kMaxVesselSegments));
  return static_cast<std::size_t>(count);
}

std::size_t count_of(Element& piece, const char* name) {
  return checked_count(parse_number(trimmed(attribute(piece, name, "0"))).value_or(-1), name);
}

// The arrays of points or of cells.
struct Arrays {
  Document& document;
  Element* parent;
  std::size_t count;

  // Times what `factor` gives for its heading; empty if there is none.
  [[nodiscard]] std::vector<double> named(const std::string& stem, double (*factor)(const Heading&, double),
                                          double unit) const {
    for (Element* array : children(parent, "dataarray")) {
      const Heading heading(attribute(*array, "Name", ""));
      if (heading.stem != stem || attribute(*array, "NumberOfComponents", "1") != "1") continue;
      const double multiplier = factor(heading, unit);
      std::vector<double> values = read_numbers(document, *array, count);
      for (double& value : values) value *= multiplier;
      return values;
    }
    return {};
  }
  [[nodiscard]] std::vector<double> radii(double unit) const {
    std::vector<Heading> headings;
    for (Element* array : children(parent, "dataarray")) headings.emplace_back(attribute(*array, "Name", ""));
    const int chosen = find_radius(headings);
    if (chosen < 0) return {};
    return named(
        headings[chosen].stem,
        [](const Heading& h, double otherwise) { return *h.to_radius() * h.to_micrometres(otherwise); }, unit);
  }
};

double as_is(const Heading& /*heading*/, double /*unit*/) { return 1; }
double as_length(const Heading& heading, double unit) { return heading.to_micrometres(unit); }
double as_pressure(const Heading& heading, double /*unit*/) { return heading.to_mmhg(); }

}  // namespace

MeasuredVessels parse_vessel_vtp(std::string_view bytes, double unit) {
  Document document(bytes);
  Element& data = required(&document.root(), "PolyData");
  if (children(&data, "piece").size() > 1) throw InputError("it is in several pieces. Merge them first");
  Element& piece = required(&data, "Piece");
  const std::size_t points = count_of(piece, "NumberOfPoints");
  const std::size_t lines = count_of(piece, "NumberOfLines");
  const std::size_t first_line = count_of(piece, "NumberOfVerts");
  if (lines == 0) throw InputError("it has no lines. A network is the vessels' centre lines, not their surface");

  MeasuredVessels vessels;
  const std::vector<double> places =
      read_numbers(document, required(&required(&piece, "Points"), "DataArray"), 3 * points);
  for (std::size_t i = 0; i < points; ++i)
    vessels.points.push_back(Double3{places[3 * i], places[3 * i + 1], places[3 * i + 2]} * unit);
  const Arrays at_points{document, child(&piece, "pointdata"), points};
  vessels.pressures = at_points.named("boundarypressure", as_pressure, unit);
  vessels.pressures_are_boundary = !vessels.pressures.empty();
  if (vessels.pressures.empty()) vessels.pressures = at_points.named("pressure", as_pressure, unit);

  const Arrays on_cells{document, child(&piece, "celldata"), first_line + lines};
  const std::vector<double> line_radii = on_cells.radii(unit);
  const std::vector<double> point_radii = at_points.radii(unit);
  if (line_radii.empty() && point_radii.empty()) throw InputError("it has no array 'radius' or 'diameter'");
  const std::vector<double> line_lengths = on_cells.named("length", as_length, unit);
  const std::vector<double> ends = Arrays{document, child(&piece, "lines"), lines}.named("offsets", as_is, 1);
  if (ends.empty() || ends[0] < 0 || !std::ranges::is_sorted(ends) ||
      !std::ranges::all_of(ends, [](double end) { return end >= 0; }))
    throw InputError("its lines' offsets are missing or damaged");
  const std::vector<double> corners =
      Arrays{document, child(&piece, "lines"), checked_count(ends.back(), "corners")}.named("connectivity", as_is, 1);
  if (corners.empty() ||
      !std::ranges::all_of(corners, [&](double i) { return i >= 0 && i < static_cast<double>(points); }))
    throw InputError("its lines name points that it does not have");

  std::vector<std::size_t> first_segments;
  for (std::size_t line = 0, start = 0; line < lines; start = static_cast<std::size_t>(ends[line++])) {
    const std::size_t first = vessels.segments.size();
    double whole = 0;
    for (std::size_t k = start + 1; k < static_cast<std::size_t>(ends[line]); ++k) {
      const Segment segment{static_cast<int>(corners[k - 1]), static_cast<int>(corners[k])};
      // Tracing programs repeat points within a polyline.
      if (ends[line] > static_cast<double>(start + 2) && vessels.points[segment.from] == vessels.points[segment.to])
        continue;
      vessels.segments.push_back(segment);
      vessels.radii.push_back(line_radii.empty() ? mean_radius(point_radii[segment.from], point_radii[segment.to])
                                                 : line_radii[first_line + line]);
      vessels.names.push_back(
          fmt::format("the segment of cell {} from point {} to {}", first_line + line, segment.from, segment.to));
      if (!line_lengths.empty())
        whole += vessels.lengths.emplace_back(length(vessels.points[segment.to] - vessels.points[segment.from]));
    }
    if (vessels.segments.size() > first) first_segments.push_back(first);
    for (std::size_t k = first; k < vessels.lengths.size() && whole > 0; ++k)
      vessels.lengths[k] *= line_lengths[first_line + line] / whole;
  }
  join_equal_points(vessels);
  // Programs such as VMTK trace a line from the inlet to each outlet, so the lines share the trunk. Lines of one
  // segment that have lengths are a graph's edges, and may be parallel vessels.
  if (line_lengths.empty() || vessels.segments.size() > lines) mark_repeats(vessels);
  const auto start_of = [&](std::size_t segment) { return vessels.segments[segment].from; };
  if (first_segments.size() > 1 && !vessels.repeats.empty() &&
      std::ranges::all_of(first_segments, [&](std::size_t first) { return start_of(first) == start_of(0); }))
    vessels.root = start_of(0);
  return vessels;
}

}  // namespace dynascope
