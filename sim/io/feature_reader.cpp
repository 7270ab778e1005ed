#include "sim/io/feature_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "kernels/core/error.h"
#include "sim/io/columns.h"
#include "sim/io/feature_formats.h"
#include "sim/io/header_notes.h"
#include "sim/io/mesh_reader.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

Features parse_obj_cloud(std::string_view bytes, const Path& /*name*/) {
  std::string storage;
  const std::string_view text = as_utf8(bytes, storage);
  return {.dimensions = 3, .points = parse_obj(text).vertices, .coordinate_system = noted_coordinate_system(text)};
}

Features parse_stl_cloud(std::string_view bytes, const Path& /*name*/) {
  Mesh mesh = parse_stl(bytes);
  check_finite(mesh);
  mesh.weld();
  return {.dimensions = 3, .points = std::move(mesh.vertices)};
}

using Parser = Features (*)(std::string_view, const Path&);

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> table = {
      {".asc", parse_point_table}, {".csv", parse_point_table}, {".dat", parse_point_table},
      {".pts", parse_point_table}, {".tsv", parse_point_table}, {".txt", parse_point_table},
      {".xy", parse_point_table},  {".xyz", parse_point_table}, {".node", parse_node},
      {".poly", parse_poly},       {".geojson", parse_geojson}, {".json", parse_geojson},
      {".shp", parse_shapefile},   {".ply", parse_ply_cloud},   {".obj", parse_obj_cloud},
      {".stl", parse_stl_cloud},   {".pcd", parse_pcd},         {".las", parse_las},
      {".laz", refuse_laz}};
  return table;
}

bool is_finite(Double3 p) { return std::isfinite(p.x) && std::isfinite(p.y) && std::isfinite(p.z); }

bool is_whole(double value) {
  return std::abs(value) <= std::numeric_limits<int>::max() && value == static_cast<int>(value);
}

template <class T>
void keep(std::vector<T>& values, const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (kept[i]) values[count++] = values[i];
  }
  values.resize(count);
}

bool renumber(int& corner, const std::vector<int>& numbers) { return (corner = numbers[corner]) >= 0; }

void keep_points(Features& features, const std::vector<bool>& kept) {
  keep(features.points, kept);
  keep(features.input_indices, kept);
  for (Column& column : features.point_columns) keep(column.values, kept);
  if (has_only_points(features)) return;

  std::vector<int> numbers;
  numbers.reserve(kept.size());
  for (int count = 0; const bool is_kept : kept) numbers.push_back(is_kept ? count++ : -1);
  std::vector<bool> intact;
  intact.reserve(std::max(features.segments.size(), features.triangles.size()));
  for (auto& [from, to] : features.segments) intact.push_back(renumber(from, numbers) && renumber(to, numbers));
  keep(features.segments, intact);
  keep(features.polygons, intact);
  for (Column& column : features.segment_columns) keep(column.values, intact);
  intact.clear();
  for (auto& [a, b, c] : features.triangles) {
    intact.push_back(renumber(a, numbers) && renumber(b, numbers) && renumber(c, numbers));
  }
  keep(features.triangles, intact);
  for (Column& column : features.triangle_columns) keep(column.values, intact);
}

void skip_missing_points(Features& features) {
  features.input_indices.resize(features.points.size());
  std::iota(features.input_indices.begin(), features.input_indices.end(), 0);
  features.skipped_rows =
      std::ssize(features.points) - std::ranges::count_if(features.points, [](Double3 p) { return is_finite(p); });
  if (features.skipped_rows == 0) return;
  std::vector<bool> finite(features.points.size());
  std::transform(features.points.begin(), features.points.end(), finite.begin(), is_finite);
  for (const auto& [from, to] : features.segments) {
    if (finite[from] && finite[to]) continue;
    throw InputError(fmt::format("point {} is not finite, and skipping it would break an outline. Mend or remove it",
                                 (finite[from] ? to : from) + 1));
  }
  keep_points(features, finite);
}

void describe(std::vector<Column>& columns) {
  const std::vector<std::string> names = distinct_names(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = names[i];
    columns[i].is_whole = std::ranges::all_of(columns[i].values, [](double value) { return is_whole(value); });
  }
}

Features parse(std::string_view bytes, const Path& name) {
  const std::string extension = extension_of(name);
  const auto parser = parsers().find(extension);
  if (parser == parsers().end()) {
    throw InputError(
        fmt::format("{} is not a format of points. {}", quote(extension), suggest(extension, feature_extensions())));
  }
  Features features = parser->second(bytes, name);
  check_size(features.points.size(), features.point_columns.size());
  skip_missing_points(features);
  if (features.points.empty()) {
    throw InputError(features.skipped_rows == 0
                         ? "it holds no points. Check that it is the right file, and whole"
                         : fmt::format("each of its {} points has a coordinate that is missing or not finite. Fill it "
                                       "in, or remove its column",
                                       features.skipped_rows));
  }
  describe(features.point_columns);
  describe(features.segment_columns);
  if (features.coordinate_system.size() > kMostCoordinateSystemBytes) {
    throw InputError(fmt::format("its coordinate system is over the limit of {} bytes. Name it by its EPSG code",
                                 kMostCoordinateSystemBytes));
  }
  features.coordinate_system = plain_text(features.coordinate_system);
  return features;
}

}  // namespace

const std::vector<std::string>& feature_extensions() {
  static const std::vector<std::string> extensions = keys_of(parsers());
  return extensions;
}

Features parse_features(std::string_view bytes, const Path& name) {
  try {
    return parse(bytes, name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
}

void keep_classes(Features& features, const std::vector<int>& classes) {
  const Column* column = find_column(features.point_columns, "classification");
  if (column == nullptr) {
    throw InputError("the points have no column 'classification', as a LAS file's do. Set class to all");
  }
  std::vector<bool> kept;
  kept.reserve(column->values.size());
  for (const double value : column->values) kept.push_back(std::ranges::find(classes, value) != classes.end());
  if (std::find(kept.begin(), kept.end(), true) == kept.end()) {
    constexpr std::size_t kMostListed = 32;
    std::set<double> present;
    for (const double value : column->values) {
      if (!std::isnan(value) && present.size() < kMostListed) present.insert(value);
    }
    throw InputError(fmt::format("no point is of class {}. Set class to all, or to one that it has: {}",
                                 fmt::join(classes, " or "), fmt::join(present, ", ")));
  }
  keep_points(features, kept);
}

}  // namespace dynascope
