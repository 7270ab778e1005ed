// GeoJSON, streamed with one feature on each line.
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "sim/base/output_file.h"
#include "sim/base/text.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"

namespace dynascope {
namespace {

constexpr const char* kInputIndex = "input_index";

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

struct Properties {
  Properties(const std::vector<Column>& columns, const std::vector<std::string>& taken)
      : columns(columns), keys(distinct_names(columns, taken)) {
    for (std::string& key : keys) key = json_string(key);
  }

  const std::vector<Column>& columns;
  std::vector<std::string> keys;
};

class GeoJsonWriter {
 public:
  GeoJsonWriter(const Path& path, const Features& features)
      : file_(path), features_(features), input_indices_(find_column(features.point_columns, kInputIndex)) {}

  void write(Omissions& omissions) {
    file_.write(R"({"type":"FeatureCollection",)");
    if (features_.coordinate_system.empty()) {
      // With no such member, the coordinates would be longitude and latitude.
      file_.write(R"("crs":null,)");
    } else {
      file_.print(R"("crs":{{"type":"name","properties":{{"name":{}}}}},)",
                  json_string(plain_text(features_.coordinate_system)));
    }
    file_.write(R"("features":[)");
    if (has_only_points(features_)) {
      write_points();
    } else {
      write_cells();
      omissions.add_loose_points(features_, /*segments_are_written=*/true);
      omissions.add_columns("points", features_.point_columns, input_indices_);
    }
    file_.write("\n]}\n");
    file_.commit();
  }

 private:
  void write_points() {
    const Properties properties(features_.point_columns, {});
    for (int i = 0; i < std::ssize(features_.points); ++i) {
      begin_feature(properties, i, {});
      file_.write(R"("Point","coordinates":)");
      write_position(i);
      file_.write("}}");
    }
  }

  void write_cells() {
    const std::vector<std::string> taken(input_indices_ != nullptr ? 1 : 0, kInputIndex);
    const Properties of_triangles(features_.triangle_columns, taken);
    for (std::size_t i = 0; i < features_.triangles.size(); ++i) {
      const auto [a, b, c] = features_.triangles[i];
      begin_feature(of_triangles, i, features_.triangles[i]);
      file_.write(R"("Polygon","coordinates":[)");
      write_list(std::array{a, b, c, a}, [&](int point) { write_position(point); });
      file_.write("]}}");
    }
    const Properties of_segments(features_.segment_columns, taken);
    for (std::size_t i = 0; i < features_.segments.size(); ++i) {
      const std::array ends = {features_.segments[i].from, features_.segments[i].to};
      begin_feature(of_segments, i, ends);
      file_.write(R"("LineString","coordinates":)");
      write_list(ends, [&](int point) { write_position(point); });
      file_.write("}}");
    }
  }

  // Up to the type of its geometry.
  void begin_feature(const Properties& properties, std::size_t row, std::span<const int> corners) {
    file_.write(std::exchange(feature_separator_, ",\n"));
    file_.write(R"({"type":"Feature","properties":{)");
    const char* separator = "";
    for (std::size_t k = 0; k < properties.keys.size(); ++k) {
      file_.print("{}{}:", std::exchange(separator, ","), properties.keys[k]);
      write_number(properties.columns[k].values[row]);
    }
    if (input_indices_ != nullptr && !corners.empty()) {
      file_.print(R"({}"{}":)", separator, kInputIndex);
      write_list(corners, [&](int point) { write_number(input_indices_->values[point]); });
    }
    file_.write(R"(},"geometry":{"type":)");
  }

  template <class Write>
  void write_list(std::span<const int> items, Write write_item) {
    for (const char* separator = "["; const int item : items) {
      file_.write(std::exchange(separator, ","));
      write_item(item);
    }
    file_.write("]");
  }

  void write_position(int point) {
    constexpr std::array kAxes = {0, 1, 2};
    write_list(std::span(kAxes).first(features_.dimensions),
               [&](int axis) { write_number(features_.points[point][axis]); });
  }

  void write_number(double value) {
    if (!std::isfinite(value)) {
      file_.write("null");
    } else if (value == 0 && std::signbit(value)) {
      file_.write("-0.0");  // "-0" would be read as an integer, without its sign
    } else {
      file_.print("{}", value);
    }
  }

  OutputFile file_;
  const Features& features_;
  const Column* input_indices_;
  const char* feature_separator_ = "\n";
};

}  // namespace

void write_geojson(const Path& path, const Features& features, Omissions& omissions) {
  GeoJsonWriter(path, features).write(omissions);
}

}  // namespace dynascope
