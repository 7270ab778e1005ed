// An aerofoil's section, in Selig's or Lednicer's layout, extruded to a wing.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {
namespace {

// As a share of the chord: how far a surface may stop short of the trailing edge, or turn back.
constexpr double kChordTolerance = 0.01;

// The rows of two numbers that follow the title.
std::vector<Double3> section_rows(std::string_view text) {
  std::vector<Double3> rows;
  for (LineReader lines(text); lines.next_line();) {
    std::string line(lines.rest_of_line().substr(0, lines.rest_of_line().find('#')));
    if (line.find('.') != std::string::npos) std::ranges::replace(line, ',', ' ');
    LineReader words(line);
    if (!words.next_line()) continue;
    const std::string_view x = words.word();
    const std::string_view y = words.word();
    const bool is_pair = words.word().empty();
    const auto is_number = [](std::string_view word) { return parse_number(word) || parse_number(word, ','); };
    if (rows.empty() && !(is_pair && is_number(x) && is_number(y))) continue;
    if (!is_pair) throw InputError(fmt::format("line {}: an aerofoil has two numbers a row", lines.line_number()));
    rows.push_back({mesh_number(x, lines.line_number()), mesh_number(y, lines.line_number()), 0});
    if (std::ssize(rows) > kMaxPolygonCorners)
      throw InputError(fmt::format("an aerofoil has at most {} points", kMaxPolygonCorners));
  }
  if (rows.size() < 4) throw InputError("it has too few rows of x and y to be an aerofoil");
  return rows;
}

// Lednicer's first row counts the points of each surface, and both then run from the leading edge.
void to_selig_order(std::vector<Double3>& rows) {
  const Double3 counts = rows[0];
  if (!(counts.x >= 2 && counts.y >= 2) || counts.x != std::floor(counts.x) || counts.y != std::floor(counts.y)) return;
  rows.erase(rows.begin());
  if (counts.x + counts.y != static_cast<double>(rows.size())) {
    throw InputError(fmt::format("it declares {} and {} points but holds {}; the file may be truncated", counts.x,
                                 counts.y, rows.size()));
  }
  std::reverse(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(counts.x));
}

void check_section(const Mesh& section) {
  check_finite(section);
  const std::vector<Double3>& points = section.vertices;
  const Box box = section.bounds();
  const double slack = kChordTolerance * box.size().x;
  const auto nose = std::ranges::min_element(points, {}, &Double3::x);
  bool is_section = std::min(points.front().x, points.back().x) > box.high.x - slack;
  for (auto p = points.begin() + 1; p != points.end(); ++p)
    is_section = is_section && (p->x - (p - 1)->x) * (p <= nose ? -1 : 1) > -slack;
  if (!is_section) {
    throw InputError(
        "its points do not run from the trailing edge to the leading edge and back; the file is truncated, or not an "
        "aerofoil");
  }
}

}  // namespace

Mesh parse_aerofoil(std::string_view bytes) {
  std::string storage;
  Mesh wing{section_rows(as_utf8(bytes, storage))};
  std::vector<Double3>& points = wing.vertices;
  to_selig_order(points);
  check_section(wing);
  const bool is_per_cent = std::abs(wing.bounds().size().x / 100 - 1) < kChordTolerance;
  points.erase(std::unique(points.begin(), points.end()), points.end());
  if (points.front() == points.back()) points.pop_back();
  const auto count = static_cast<int>(points.size());
  double twice_area = 0;
  for (int i = 0; i < count; ++i) twice_area += cross(points[i], points[(i + 1) % count]).z;
  if (twice_area == 0) throw InputError("its section has no thickness");
  if (twice_area < 0) std::ranges::reverse(points);
  for (Double3& p : points) p = p * (is_per_cent ? 0.01 : 1.0) + Double3{0, 0, 0.5};
  for (int i = 0; i < count; ++i) points.push_back(points[i] - Double3{0, 0, 1});

  std::vector<int> outline(count);
  std::iota(outline.begin(), outline.end(), 0);
  wing.add_polygon(outline);
  for (const auto& [a, b, c] : std::vector(wing.triangles)) wing.triangles.push_back({count + a, count + c, count + b});
  for (int i = 0; i < count; ++i) {
    const int next = (i + 1) % count;
    wing.triangles.push_back({i, count + i, count + next});
    wing.triangles.push_back({i, count + next, next});
  }
  return wing;
}

}  // namespace dynascope
