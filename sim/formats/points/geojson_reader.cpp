// GeoJSON, read as a stream: a tree of it would take several times the file's size.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/points/outlines.h"

namespace dynascope {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxLevels = 64;

enum class Joins : std::uint8_t { Nothing, Lines, Rings };

struct GeometryType {
  int depth;  // of the arrays in its coordinates
  Joins joins;
};

// What an open object or array is.
enum class JsonRole : std::uint8_t { Object, Objects, Coordinates, Properties, Crs, Other };

struct Level {
  JsonRole role;
  std::string key;
  int depth = 0;  // of the coordinates in it: 1 for a position, and 0 while it is empty
  int first_point = 0;
};

struct PointRun {
  int begin;
  int end;
  bool ends_polygon = false;
};

// Members come in any order, so they are gathered until the object ends.
struct JsonObject {
  std::string type;
  bool has_geometry = false;
  int depth = 0;
  std::vector<PointRun> runs;
  std::vector<std::pair<std::string, double>> properties;
};

class GeoJsonReader final : public Json::json_sax_t {
 public:
  Features take() {
    attributes_.end_feature(outline_.points.size());  // for a geometry outside any feature
    attributes_.add_columns(outline_);
    for (std::size_t i = 0; outline_.dimensions == 3 && i < is_flat_.size(); ++i) {
      if (is_flat_[i]) outline_.points[i].z = NAN;
    }
    // The standard has longitude and latitude, but programs also write other coordinates and do not say so.
    const auto is_beyond_degrees = [](Double3 p) { return std::abs(p.x) > 360 || std::abs(p.y) > 90.001; };
    if (!has_crs_ && std::ranges::none_of(outline_.points, is_beyond_degrees))
      outline_.coordinate_system = "urn:ogc:def:crs:OGC:1.3:CRS84";
    return std::move(outline_);
  }

  bool null() override { return role() != JsonRole::Coordinates || number(NAN); }
  bool boolean(bool value) override { return role() == JsonRole::Coordinates ? text(value ? "true" : "false") : true; }
  bool number_integer(std::int64_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return number(value); }
  bool string(std::string& value) override { return text(value); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool key(std::string& name) override {
    levels_.back().key = role() == JsonRole::Properties ? name : lower_case(name);
    if (is_member("geometry")) objects_.back().has_geometry = true;
    has_crs_ |= is_member("crs");
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (role() == JsonRole::Coordinates) refuse("its coordinates hold an object, where numbers belong");
    if (role() == JsonRole::Objects || is_member("geometry")) {
      objects_.emplace_back();
      return open(JsonRole::Object);
    }
    if (role() == JsonRole::Crs || is_member("crs")) return open(JsonRole::Crs);
    return open(is_member("properties") ? JsonRole::Properties : JsonRole::Other);
  }

  bool start_array(std::size_t /*size*/) override {
    if (role() == JsonRole::Coordinates || is_member("coordinates")) return open(JsonRole::Coordinates);
    return open(levels_.empty() || is_member("features") || is_member("geometries") ? JsonRole::Objects
                                                                                    : JsonRole::Other);
  }

  bool end_object() override {
    if (role() == JsonRole::Object) {
      add_object(objects_.back());
      objects_.pop_back();
    }
    levels_.pop_back();
    return true;
  }

  bool end_array() override {
    const Level array = std::move(levels_.back());
    levels_.pop_back();
    if (array.depth == 0) return true;
    JsonObject& object = objects_.back();
    if (array.depth == 1) add_position();
    if (array.depth == 2) object.runs.push_back({array.first_point, static_cast<int>(outline_.points.size())});
    if (array.depth == 3) object.runs.back().ends_polygon = true;
    if (role() == JsonRole::Coordinates) {
      set_depth(levels_.back().depth, array.depth + 1);
    } else {
      set_depth(object.depth, array.depth);
    }
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& token, const Json::exception& error) override {
    // The library's message ends with the whole of the token, which may be huge and may not be text.
    std::string_view why = error.what();
    why = why.substr(0, std::min(why.find("; last read"), why.find(" parsing '")));
    why.remove_prefix(why.find("] ") + 2);
    throw InputError(fmt::format("{}, near {} at byte {}. The file is truncated, or is not JSON", why,
                                 quote(std::string_view(token).substr(token.size() - std::min(token.size(), 20UL))),
                                 byte));
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("feature {}: {}", attributes_.features(), why));
  }

  [[nodiscard]] JsonRole role() const { return levels_.empty() ? JsonRole::Objects : levels_.back().role; }
  [[nodiscard]] bool is_member(std::string_view name) const {
    return role() == JsonRole::Object && levels_.back().key == name;
  }

  bool open(JsonRole opened) {
    if (levels_.size() == kMaxLevels) refuse(fmt::format("its brackets nest past the limit of {}", kMaxLevels));
    levels_.push_back({.role = opened, .first_point = static_cast<int>(outline_.points.size())});
    return true;
  }

  void set_depth(int& depth, int found) const {
    if (depth != 0 && depth != found) refuse("its coordinates are nested unevenly. Check their brackets");
    depth = found;
  }

  bool number(double value) {
    if (role() == JsonRole::Coordinates) {
      set_depth(levels_.back().depth, 1);
      if (coordinates_ < 3) position_[coordinates_++] = value;
    }
    if (role() == JsonRole::Properties) objects_.back().properties.emplace_back(levels_.back().key, value);
    if (role() == JsonRole::Crs && levels_.back().key == "code")
      outline_.coordinate_system = fmt::format("EPSG:{}", value);
    return true;
  }

  bool text(const std::string& value) {
    if (is_member("type")) objects_.back().type = value;
    if (is_member("crs") || (role() == JsonRole::Crs && levels_.back().key == "name"))
      outline_.coordinate_system = value;
    if (role() != JsonRole::Coordinates) return true;
    const std::optional<double> coordinate = parse_number(value);
    if (!coordinate) refuse(fmt::format("the coordinate {} is not a number", quote(value)));
    return number(*coordinate);
  }

  void add_position() {
    if (coordinates_ < 2) refuse("a position has one coordinate, and needs two or three");
    is_flat_.push_back(coordinates_ == 2);
    outline_.dimensions = std::max(outline_.dimensions, std::exchange(coordinates_, 0));
    outline_.points.push_back(std::exchange(position_, {}));
    check_size(outline_.points.size(), 0);
  }

  void add_object(const JsonObject& object) {
    const std::string type = lower_case(object.type);
    if (type == "topology") refuse("it is TopoJSON. Convert it with 'ogr2ogr out.geojson in.json'");
    if (object.depth > 0) add_geometry(object, type);
    if (type != "feature" && !object.has_geometry) return;
    for (const auto& [name, value] : object.properties) attributes_.set(name, value);
    attributes_.end_feature(outline_.points.size());
  }

  void add_geometry(const JsonObject& object, const std::string& name) {
    static const std::map<std::string, GeometryType> types = {
        {"point", {1, Joins::Nothing}},    {"multipoint", {2, Joins::Nothing}},
        {"linestring", {2, Joins::Lines}}, {"multilinestring", {3, Joins::Lines}},
        {"polygon", {3, Joins::Rings}},    {"multipolygon", {4, Joins::Rings}}};
    const auto found = types.find(name);
    if (found == types.end()) {
      refuse(fmt::format("{} is not a type of geometry. {}", quote(object.type), suggest(name, keys_of(types))));
    }
    const auto [depth, joins] = found->second;
    if (depth != object.depth) {
      refuse(
          fmt::format("the coordinates of a {} need {} levels of brackets, not {}", object.type, depth, object.depth));
    }
    if (joins == Joins::Nothing) return;
    for (const PointRun& run : object.runs) {
      add_path(outline_, run.begin, run.end, joins == Joins::Rings ? polygons_ : kNoPolygon);
      if (joins == Joins::Rings && run.ends_polygon) ++polygons_;
    }
  }

  std::vector<Level> levels_;
  std::vector<JsonObject> objects_;
  Double3 position_;
  int coordinates_ = 0;
  std::vector<bool> is_flat_;  // for each position
  bool has_crs_ = false;
  int polygons_ = 0;
  FeatureAttributes attributes_;
  Features outline_;
};

}  // namespace

Features parse_geojson(std::string_view bytes, const Path& /*name*/) {
  std::string storage;
  const std::string_view text = as_utf8(bytes, storage);
  GeoJsonReader reader;
  Json::sax_parse(text, &reader, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return reader.take();
}

}  // namespace dynascope
