#include "sim/formats/points/feature_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "kernels/core/error.h"
#include "sim/base/parallel.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/columns.h"
#include "sim/formats/table/header_notes.h"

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

struct Format {
  PointFile (*parse)(std::string_view, const Path&, const PointOptions&);
  bool is_survey = false;  // and so may have no-data heights
};

template <Features (*Parse)(std::string_view, const Path&)>
PointFile without_options(std::string_view bytes, const Path& name, const PointOptions& /*options*/) {
  return {Parse(bytes, name)};
}

const std::map<std::string, Format>& parsers() {
  constexpr Format kTable{parse_point_table, true};
  constexpr Format kGeoJson{without_options<parse_geojson>, true};
  static const std::map<std::string, Format> table = {{".asc", kTable},
                                                      {".csv", kTable},
                                                      {".dat", kTable},
                                                      {".pts", kTable},
                                                      {".tsv", kTable},
                                                      {".txt", kTable},
                                                      {".xy", kTable},
                                                      {".xyz", kTable},
                                                      {".node", {without_options<parse_node>}},
                                                      {".poly", {without_options<parse_poly>}},
                                                      {".geojson", kGeoJson},
                                                      {".json", kGeoJson},
                                                      {".shp", {without_options<parse_shapefile>, true}},
                                                      {".ply", {without_options<parse_ply_cloud>}},
                                                      {".obj", {without_options<parse_obj_cloud>}},
                                                      {".stl", {without_options<parse_stl_cloud>}},
                                                      {".pcd", {without_options<parse_pcd>}},
                                                      {".las", {parse_las, true}},
                                                      {".laz", {without_options<refuse_laz>}}};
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
  const Index columns = std::ssize(features.point_columns);
#pragma omp parallel for schedule(dynamic) if (std::ssize(kept) > kHostChunk)
  for (Index i = -2; i < columns; ++i) {
    if (i == -2) keep(features.points, kept);
    if (i == -1) keep(features.input_indices, kept);
    if (i >= 0) keep(features.point_columns[i].values, kept);
  }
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

void blank_no_data(std::vector<Double3>& points, const std::vector<double>& no_data) {
  if (no_data.empty()) return;
  constexpr double kHuge = 1e30;
  const double highest = std::ranges::max(no_data);
  parallel_for(std::ssize(points), [&](Index i) {
    Double3& p = points[i];
    if (p.z > highest && p.z < kHuge) return;
    const auto matches = [&](double value) {
      return p.z == value || (std::abs(value) > kHuge && std::abs(p.z / value - 1) < 1e-2);
    };
    if (std::ranges::any_of(no_data, matches)) p.z = NAN;
  });
}

void skip_missing_and_flagged_points(PointFile& file) {
  file.input_indices.resize(file.points.size());
  std::iota(file.input_indices.begin(), file.input_indices.end(), 0);
  file.skipped_rows =
      parallel_sum(std::ssize(file.points), [&](Index i) { return Index{is_finite(file.points[i]) ? 0 : 1}; });
  if (file.skipped_rows == 0 && file.flagged_points.empty()) return;
  std::vector<bool> kept(file.points.size(), true);
  if (file.skipped_rows > 0) std::transform(file.points.begin(), file.points.end(), kept.begin(), is_finite);
  for (const auto& [from, to] : file.segments) {
    if (kept[from] && kept[to]) continue;
    const int point = kept[from] ? to : from;
    const bool lacks_height = std::isfinite(file.points[point].x + file.points[point].y);
    throw InputError(fmt::format("point {} {}, and skipping it would break an outline. Mend or remove it{}", point + 1,
                                 lacks_height ? "has no height" : "is not finite",
                                 lacks_height ? ", or set input.height_unit = none to leave all heights out" : ""));
  }
  for (const int point : file.flagged_points) kept[point] = false;
  keep_points(file, kept);
}

void describe(std::vector<Column>& columns) {
  const std::vector<std::string> names = distinct_names(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = names[i];
    const std::vector<double>& values = columns[i].values;
    columns[i].is_whole =
        parallel_find(std::ssize(values), [&](Index k) { return !is_whole(values[k]); }) == std::ssize(values);
  }
}

PointFile parse(std::string_view bytes, const Path& name, const PointOptions& options) {
  const std::string extension = extension_of(name);
  const auto parser = parsers().find(extension);
  if (parser == parsers().end()) {
    throw InputError(
        fmt::format("{} is not a format of points. {}", quote(extension), suggest(extension, feature_extensions())));
  }
  PointFile features = parser->second.parse(bytes, name, options);
  check_size(features.points.size(), features.point_columns.size());
  if (!options.keeps_heights) {
    features.dimensions = 2;
    for (Double3& p : features.points) p.z = 0;
  }
  if (parser->second.is_survey && features.dimensions == 3) blank_no_data(features.points, options.no_data);
  skip_missing_and_flagged_points(features);
  if (features.points.empty() && !features.flagged_points.empty())
    throw InputError("all of its points are withheld or noise. Set input.keep_flagged = true to use them");
  if (features.points.empty()) {
    throw InputError(features.skipped_rows == 0
                         ? "it holds no points. Check that it is the right file, and whole"
                         : fmt::format("each of its {} points has a coordinate that is missing or not finite. Fill it "
                                       "in, or remove its column",
                                       features.skipped_rows));
  }
  describe(features.point_columns);
  describe(features.segment_columns);
  if (features.coordinate_system.size() > kMaxCoordinateSystemBytes) {
    throw InputError(fmt::format("its coordinate system is over the limit of {} bytes. Name it by its EPSG code",
                                 kMaxCoordinateSystemBytes));
  }
  features.coordinate_system = plain_text(features.coordinate_system);
  return features;
}

}  // namespace

const std::vector<std::string>& feature_extensions() {
  static const std::vector<std::string> extensions = keys_of(parsers());
  return extensions;
}

bool is_point_table(const Path& name) {
  const auto format = parsers().find(extension_of(name));
  return format != parsers().end() && format->second.parse == parse_point_table;
}

PointFile parse_features(std::string_view bytes, const Path& name, const PointOptions& options) {
  try {
    PointFile file = parse(bytes, name, options);
    if (const Column* column = find_column(file.point_columns, "classification")) {
      using Codes = std::bitset<256>;
      const Codes present = parallel_reduce(
          std::ssize(column->values), Codes(),
          [&](Index i, Codes& codes) {
            if (const double code = column->values[i]; code >= 0 && code < 256) codes[static_cast<int>(code)] = true;
          },
          [](Codes& all, const Codes& more) { all |= more; });
      for (int code = 0; code < std::ssize(present); ++code) {
        if (present[code]) file.classes.insert(code);
      }
    }
    return file;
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
    constexpr std::size_t kMaxListed = 32;
    std::set<double> present;
    for (const double value : column->values) {
      if (!std::isnan(value) && present.size() < kMaxListed) present.insert(value);
    }
    throw InputError(fmt::format("no point is of class {}. Set class to all, or to one that it has: {}",
                                 fmt::join(classes, " or "), fmt::join(present, ", ")));
  }
  keep_points(features, kept);
}

}  // namespace dynascope
