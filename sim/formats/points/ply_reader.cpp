#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/float_text.h"
#include "sim/formats/table/header_notes.h"

namespace dynascope {
namespace {

Scalar scalar_named(std::string_view name, long line) {
  static const std::map<std::string, Scalar> types = {
      {"char", scalar<std::int8_t>()},     {"int8", scalar<std::int8_t>()},     {"uchar", scalar<std::uint8_t>()},
      {"uint8", scalar<std::uint8_t>()},   {"short", scalar<std::int16_t>()},   {"int16", scalar<std::int16_t>()},
      {"ushort", scalar<std::uint16_t>()}, {"uint16", scalar<std::uint16_t>()}, {"int", scalar<std::int32_t>()},
      {"int32", scalar<std::int32_t>()},   {"uint", scalar<std::uint32_t>()},   {"uint32", scalar<std::uint32_t>()},
      {"float", scalar<float>()},          {"float32", scalar<float>()},        {"double", scalar<double>()},
      {"float64", scalar<double>()}};
  const auto found = types.find(lower_case(name));
  if (found == types.end()) throw InputError(fmt::format("line {}: {} is not a PLY type", line, quote(name)));
  return found->second;
}

struct Property {
  std::string name;
  Scalar value;
  Scalar length;  // of a list; otherwise it has no bytes
  int axis = -1;
  int column = -1;
};

struct Section {
  std::string name;
  long count;
  std::vector<Property> properties;
};

struct EndOfData : std::exception {};

enum class Wanted : std::uint8_t { Faces, Columns };

class PlyReader {
 public:
  PlyReader(std::string_view bytes, Wanted wanted) : lines_(bytes), wanted_(wanted) {
    read_header();
    assign_vertex_properties();
    for (const Section& section : sections_) read_section(section);
    // Faces may come before vertices, so they are checked and split last.
    if (highest_corner_ >= std::ssize(cloud_.points)) {
      throw InputError(fmt::format("a face names vertex {}, but there are {}", highest_corner_, cloud_.points.size()));
    }
  }

  Mesh take_mesh() {
    Mesh mesh{.vertices = std::move(cloud_.points)};
    for (const std::vector<int>& polygon : polygons_) mesh.add_polygon(polygon);
    return mesh;
  }

  Features take_cloud() {
    float_text_.round(cloud_.points);
    return std::move(cloud_);
  }

 private:
  void read_header() {
    if (!lines_.next_line() || lower_case(lines_.word()) != "ply") throw InputError("it does not begin with 'ply'");
    std::string format;
    while (lines_.next_line()) {
      const std::string keyword = lower_case(lines_.word());
      if (keyword == "format") format = lower_case(lines_.word());
      if (keyword == "element") read_element();
      if (keyword == "property" && !sections_.empty()) read_property();
      for (const std::string known : {"element", "property"}) {
        if (keyword == known || keyword.find(known) == std::string::npos) continue;
        throw InputError(fmt::format("line {}: {} has a stray character in it", lines_.line_number(), quote(keyword)));
      }
      if (keyword != "end_header") continue;
      is_text_ = format == "ascii";
      is_big_endian_ = format == "binary_big_endian";
      if (!is_text_ && !is_big_endian_ && format != "binary_little_endian") {
        throw InputError(fmt::format("{} is not a PLY format", quote(format)));
      }
      body_ = lines_.rest();
      return;
    }
    throw InputError("the header has no 'end_header'; the file is truncated");
  }

  void read_element() {
    const std::string name = lower_case(lines_.word());
    const double count = mesh_number(lines_.word(), lines_.line_number());
    const long max_count = wanted_ == Wanted::Faces ? kMaxMeshElements : kMaxFilePoints;
    if (!(count >= 0) || count > static_cast<double>(max_count)) {
      throw InputError(fmt::format("line {}: a count of {} is outside the limit of 0 to {}", lines_.line_number(),
                                   count, max_count));
    }
    sections_.push_back({name, static_cast<long>(count)});
  }

  void read_property() {
    Property property;
    std::string_view type = lines_.word();
    if (lower_case(type) == "list") {
      property.length = scalar_named(lines_.word(), lines_.line_number());
      type = lines_.word();
    }
    property.value = scalar_named(type, lines_.line_number());
    property.name = lines_.word();
    sections_.back().properties.push_back(property);
  }

  void assign_vertex_properties() {
    const auto vertices = std::ranges::find(sections_, "vertex", &Section::name);
    if (vertices == sections_.end()) return;
    if (std::ranges::count(sections_, "vertex", &Section::name) > 1) {
      throw InputError("the header declares the element 'vertex' twice");
    }
    std::array<bool, 3> found{};
    for (Property& property : vertices->properties) {
      if (property.length.bytes > 0) continue;
      if (const int axis = axis_named(property.name); axis >= 0 && !std::exchange(found[axis], true)) {
        property.axis = axis;
      } else if (wanted_ == Wanted::Columns) {
        property.column = static_cast<int>(cloud_.point_columns.size());
        cloud_.point_columns.push_back({property.name});
      }
    }
    if (found != std::array{true, true, true}) throw InputError("its vertices lack one of the properties x, y and z");
    check_size(vertices->count, cloud_.point_columns.size());
  }

  double next(const Scalar& type) {
    if (is_text_) {
      word_ = lines_.word();
      if (word_.empty() && lines_.next_line()) word_ = lines_.word();
      if (word_.empty()) throw EndOfData();
      return mesh_number(word_, lines_.line_number());
    }
    if (body_.size() < type.bytes) throw EndOfData();
    std::array<char, 8> raw{};
    body_.copy(raw.data(), type.bytes);
    body_.remove_prefix(type.bytes);
    if (is_big_endian_) std::reverse(raw.begin(), raw.begin() + type.bytes);
    return type.decode(raw.data());
  }

  int next_integer(const Scalar& type, int least) {
    const double number = next(type);
    if (number != std::floor(number) || number < least || number > 2e9) {
      throw InputError(fmt::format("a face holds {} where a count or a vertex number belongs", number));
    }
    return static_cast<int>(number);
  }

  void read_list(const Section& section, const Property& property) {
    const int count = next_integer(property.length, 0);
    const bool strips = section.name == "tristrips";
    if (!lower_case(property.name).starts_with("vertex_ind") || (!strips && section.name != "face")) {
      for (int i = 0; i < count; ++i) next(property.value);
      return;
    }
    if (!strips && count > kMaxPolygonCorners) {
      throw InputError(fmt::format("a face has {} corners, over the limit of {}", count, kMaxPolygonCorners));
    }
    std::vector<int> corners;
    for (int i = 0; i < count; ++i) {
      corners.push_back(next_integer(property.value, strips ? -1 : 0));
      highest_corner_ = std::max(highest_corner_, corners.back());
      if (corners.back() < 0 || wanted_ != Wanted::Faces) corners.clear();
      if (const std::size_t n = corners.size(); strips && n >= 3) {
        polygons_.push_back({corners[n - 2 - n % 2], corners[n - 3 + n % 2], corners[n - 1]});
      }
    }
    if (!strips && corners.size() >= 3) polygons_.push_back(std::move(corners));
  }

  void read_record(const Section& section) {
    Double3 point;
    for (const Property& property : section.properties) {
      if (property.length.bytes > 0) {
        read_list(section, property);
        continue;
      }
      const double value = next(property.value);
      if (property.column >= 0) cloud_.point_columns[property.column].values.push_back(value);
      if (property.axis < 0) continue;
      point[property.axis] = value;
      if (is_text_) float_text_.note(word_, value, property.value);
    }
    if (section.name == "vertex") cloud_.points.push_back(point);
  }

  void read_section(const Section& section) {
    long done = 0;
    try {
      for (; done < section.count && !section.properties.empty(); ++done) read_record(section);
    } catch (const EndOfData&) {
      throw InputError(fmt::format("it declares {} of {} but holds {}; the file is truncated", section.count,
                                   quote(section.name), done));
    }
  }

  LineReader lines_;
  Wanted wanted_;
  std::string_view body_;
  std::string_view word_;
  bool is_text_ = false;
  bool is_big_endian_ = false;
  std::vector<Section> sections_;
  std::vector<std::vector<int>> polygons_;
  int highest_corner_ = -1;
  FloatText float_text_;
  Features cloud_{.dimensions = 3};
};

}  // namespace

Mesh parse_ply(std::string_view bytes) {
  std::string storage;
  return PlyReader(as_utf8(bytes, storage), Wanted::Faces).take_mesh();
}

Features parse_ply_cloud(std::string_view bytes, const Path& /*name*/) {
  std::string storage;
  const std::string_view content = as_utf8(bytes, storage);
  Features cloud = PlyReader(content, Wanted::Columns).take_cloud();
  cloud.coordinate_system = noted_coordinate_system(content);
  return cloud;
}

}  // namespace dynascope
