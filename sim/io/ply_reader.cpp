#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "kernels/core/error.h"
#include "sim/io/mesh_reader.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

struct Scalar {
  std::size_t bytes = 0;
  double (*decode)(const char*) = nullptr;
};

template <class T>
Scalar scalar() {
  return {sizeof(T), [](const char* data) {
            T value;
            std::memcpy(&value, data, sizeof(T));
            return static_cast<double>(value);
          }};
}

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
};

struct Section {
  std::string name;
  long count;
  std::vector<Property> properties;
};

struct EndOfData : std::exception {};

class PlyReader {
 public:
  explicit PlyReader(std::string_view bytes) : lines_(bytes) { read_header(); }

  Mesh read() {
    for (const Section& section : sections_) {
      long done = 0;
      try {
        for (; done < section.count && !section.properties.empty(); ++done) read_record(section);
      } catch (const EndOfData&) {
        throw InputError(fmt::format("it declares {} of {} but holds {}; the file is truncated", section.count,
                                     quote(section.name), done));
      }
    }
    // Faces may come before vertices, so they are checked and split last.
    for (const std::vector<int>& polygon : polygons_) {
      if (const int last = std::ranges::max(polygon); last >= static_cast<long>(mesh_.vertices.size())) {
        throw InputError(fmt::format("a face names vertex {}, but there are {}", last, mesh_.vertices.size()));
      }
      mesh_.add_polygon(polygon);
    }
    return std::move(mesh_);
  }

 private:
  void read_header() {
    if (!lines_.next_line() || lower_case(lines_.word()) != "ply") throw InputError("it does not begin with 'ply'");
    while (lines_.next_line()) {
      const std::string keyword = lower_case(lines_.word());
      if (keyword == "format") format_ = lower_case(lines_.word());
      if (keyword == "element") read_element();
      if (keyword == "property" && !sections_.empty()) read_property();
      for (const std::string known : {"element", "property"}) {
        if (keyword == known || keyword.find(known) == std::string::npos) continue;
        throw InputError(fmt::format("line {}: {} has a stray character in it", lines_.line_number(), quote(keyword)));
      }
      if (keyword != "end_header") continue;
      if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian") {
        throw InputError(fmt::format("{} is not a PLY format", quote(format_)));
      }
      body_ = lines_.rest();
      return;
    }
    throw InputError("the header has no 'end_header'; the file is truncated");
  }

  void read_element() {
    const std::string name = lower_case(lines_.word());
    const double count = mesh_number(lines_.word(), lines_.line_number());
    if (!(count >= 0) || count > kMostMeshElements) {
      throw InputError(fmt::format("line {}: a count of {} is outside the limit of 0 to {}", lines_.line_number(),
                                   count, kMostMeshElements));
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
    property.name = lower_case(lines_.word());
    sections_.back().properties.push_back(property);
  }

  double next(const Scalar& type) {
    if (format_ == "ascii") {
      std::string_view word = lines_.word();
      if (word.empty() && lines_.next_line()) word = lines_.word();
      if (word.empty()) throw EndOfData();
      return mesh_number(word, lines_.line_number());
    }
    if (body_.size() < type.bytes) throw EndOfData();
    std::array<char, 8> raw{};
    body_.copy(raw.data(), type.bytes);
    body_.remove_prefix(type.bytes);
    if (format_ == "binary_big_endian") std::reverse(raw.begin(), raw.begin() + type.bytes);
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
    if (!property.name.starts_with("vertex_ind") || (!strips && section.name != "face")) {
      for (int i = 0; i < count; ++i) next(property.value);
      return;
    }
    if (!strips && count > kMostPolygonCorners) {
      throw InputError(fmt::format("a face has {} corners, over the limit of {}", count, kMostPolygonCorners));
    }
    std::vector<int> corners;
    for (int i = 0; i < count; ++i) {
      corners.push_back(next_integer(property.value, strips ? -1 : 0));
      if (corners.back() < 0) corners.clear();
      if (const std::size_t n = corners.size(); strips && n >= 3) {
        polygons_.push_back({corners[n - 2 - n % 2], corners[n - 3 + n % 2], corners[n - 1]});
      }
    }
    if (!strips && count >= 3) polygons_.push_back(std::move(corners));
  }

  void read_record(const Section& section) {
    Double3 point;
    int coordinates = 0;
    for (const Property& property : section.properties) {
      if (property.length.bytes > 0) {
        read_list(section, property);
        continue;
      }
      const double value = next(property.value);
      if (property.name.size() == 1 && property.name[0] >= 'x' && property.name[0] <= 'z') {
        point[property.name[0] - 'x'] = value;
        ++coordinates;
      }
    }
    if (section.name != "vertex") return;
    if (coordinates != 3) throw InputError("its vertices lack one of the properties x, y and z");
    mesh_.vertices.push_back(point);
  }

  LineReader lines_;
  std::string_view body_;
  std::string format_;
  std::vector<Section> sections_;
  std::vector<std::vector<int>> polygons_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_ply(std::string_view bytes) {
  const std::string content = as_utf8(bytes);
  return PlyReader(content).read();
}

}  // namespace dynascope
