#include "sim/models/geometry/exported.h"

#include <numeric>

#include "sim/formats/table/columns.h"

namespace dynascope::geometry {
namespace {

// -1 for a point that was added, or made at a crossing.
double input_index(const PointSource& source, Index point) {
  if (point >= source.own_count()) return -1;
  return source.file() != nullptr ? source.file()->input_indices[point] : static_cast<double>(point);
}

template <class Visit>
void for_each_corner(Features& features, Visit visit) {
  for (Segment& segment : features.segments) {
    visit(segment.from);
    visit(segment.to);
  }
  for (std::array<int, 3>& triangle : features.triangles) std::ranges::for_each(triangle, visit);
}

// Drops the points that nothing uses, and returns the old numbers of the rest.
std::vector<int> drop_unused(Features& features) {
  std::vector<int> numbers(features.points.size());
  for_each_corner(features, [&](int corner) { numbers[corner] = 1; });
  // With neither lines nor triangles, all the points are one.
  if (!numbers.empty() && has_only_points(features)) numbers[0] = 1;
  std::vector<int> kept;
  for (int i = 0; i < std::ssize(numbers); ++i) {
    if (numbers[i] == 0) continue;
    numbers[i] = static_cast<int>(kept.size());
    features.points[kept.size()] = features.points[i];
    kept.push_back(i);
  }
  features.points.resize(kept.size());
  for_each_corner(features, [&](int& corner) { corner = numbers[corner]; });
  return kept;
}

// Back in the file's own coordinates. `kept` has the source's number of each point, if they are its points.
void undo_scale(Features& features, const PointSource& source, const std::vector<int>& kept = {}) {
  const CoordinateScale& scale = source.scale();
  if (!scale.converts()) return;
  for (std::size_t i = 0; i < features.points.size(); ++i) {
    Double3& p = features.points[i];
    // Dividing could change an input point's last bit.
    const bool is_given =
        i < kept.size() && kept[i] < source.own_count() && scale.applied(source.file()->points[kept[i]]) == p;
    p = is_given ? source.file()->points[kept[i]] : scale.undone(p);
  }
  for (Double3& hole : features.holes) hole = scale.undone(hole);
}

void describe(Features& features, const PointSource& source) {
  features.dimensions = std::ranges::all_of(features.points, [](Double3 p) { return p.z == 0; }) ? 2 : 3;
  if (source.file() != nullptr) features.coordinate_system = source.file()->coordinate_system;
}

}  // namespace

Features with_input_columns(Features result, const PointSource& source) {
  const std::vector<int> kept = drop_unused(result);
  const auto add_column = [&](const std::string& name, bool is_whole, auto value_of) {
    Column& column = result.point_columns.emplace_back(Column{name, is_whole, std::vector<double>(kept.size())});
    std::ranges::transform(kept, column.values.begin(), value_of);
  };
  // The heights are the points' own z.
  result.point_columns.clear();
  add_column("input_index", true, [&](int point) { return input_index(source, point); });
  const bool has_new_points = kept.back() >= source.own_count();
  for (const Column& column :
       source.file() != nullptr ? std::span(source.file()->point_columns) : std::span<const Column>()) {
    add_column(column.name == "input_index" ? "earlier_input_index" : column.name, column.is_whole && !has_new_points,
               [&](int point) { return point < source.own_count() ? column.values[point] : kUndefined; });
  }
  undo_scale(result, source, kept);
  describe(result, source);
  return result;
}

Features with_ends_joined(Features lines, const PointSource& source) {
  std::vector<int> order(lines.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](int i) { return std::tie(lines.points[i].x, lines.points[i].y, lines.points[i].z); });
  std::vector<int> firsts(order.size());
  for (std::size_t k = 0; k < order.size(); ++k)
    firsts[order[k]] = k > 0 && lines.points[order[k]] == lines.points[order[k - 1]] ? firsts[order[k - 1]] : order[k];
  for_each_corner(lines, [&](int& corner) { corner = firsts[corner]; });
  drop_unused(lines);
  for (Column& column : lines.segment_columns) {
    for (double& value : column.values)
      value = column.is_whole ? input_index(source, static_cast<Index>(value)) : value;
  }
  undo_scale(lines, source);
  for (Column& column : lines.segment_columns) {
    if (column.name != "level" || !source.scale().converts()) continue;
    for (std::size_t i = 0; i < column.values.size(); ++i)
      column.values[i] = static_cast<float>(lines.points[lines.segments[i].from].z);
  }
  describe(lines, source);
  return lines;
}

}  // namespace dynascope::geometry
