// The Point Cloud Library's PCD files: ascii, binary and binary_compressed.
#include <fmt/format.h>
#include <lzf.h>

#include <cmath>
#include <map>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/float_text.h"

namespace dynascope {
namespace {

// Three bytes of LZF stand for 264 at most.
constexpr std::size_t kMaxExpansion = 88;

Scalar scalar_named(const std::string& name) {
  static const std::map<std::string, Scalar> types = {{"i1", scalar<std::int8_t>()},   {"i2", scalar<std::int16_t>()},
                                                      {"i4", scalar<std::int32_t>()},  {"i8", scalar<std::int64_t>()},
                                                      {"u1", scalar<std::uint8_t>()},  {"u2", scalar<std::uint16_t>()},
                                                      {"u4", scalar<std::uint32_t>()}, {"u8", scalar<std::uint64_t>()},
                                                      {"f4", scalar<float>()},         {"f8", scalar<double>()}};
  const auto found = types.find(lower_case(name));
  if (found == types.end())
    throw InputError(fmt::format("its TYPE and SIZE give {}, which is no PCD type", quote(name)));
  return found->second;
}

// One number of a point. A field has COUNT of them.
struct Slot {
  std::string name;
  Scalar type;
  std::size_t field_offset;  // in a point
  std::size_t field_bytes;
  std::size_t offset;  // in the field
  int axis = -1;
  bool is_colour = false;
  bool is_padding = false;
  std::vector<double> values;
};

// In text, a packed colour is an integer or the float that has its bits.
double colour_in_text(double value) {
  if (value == std::floor(value) && value >= 0 && value <= UINT32_MAX) return value;
  return std::isnan(value) ? value : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

Column colour_channel(const char* name, const std::vector<double>& packed, int shift) {
  Column channel{.name = name, .values = packed};
  for (double& value : channel.values) {
    if (!std::isnan(value)) value = (static_cast<std::uint32_t>(value) >> shift) & 0xFF;
  }
  return channel;
}

class PcdReader {
 public:
  explicit PcdReader(std::string_view bytes) : lines_(bytes) {}

  Features read() {
    const std::string encoding = read_header();
    count_points();
    lay_out_slots();
    if (encoding == "ascii") {
      read_text();
    } else if (encoding == "binary") {
      read_binary(lines_.rest(), /*is_by_field=*/false);
    } else if (encoding == "binary_compressed") {
      read_binary(decompressed(lines_.rest()), /*is_by_field=*/true);
    } else {
      throw InputError(
          fmt::format("line {}: {} is not ascii, binary or binary_compressed", lines_.line_number(), quote(encoding)));
    }
    return take_cloud();
  }

 private:
  struct Entry {
    long line = 0;
    std::vector<std::string> words;
  };

  // Returns the encoding.
  std::string read_header() {
    while (lines_.next_line()) {
      const std::string key = lower_case(lines_.word());
      if (key == "data") return lower_case(lines_.word());
      const auto entry = header_.find(key == "columns" ? "fields" : key);
      if (entry == header_.end()) continue;
      entry->second = {lines_.line_number()};
      for (std::string_view word = lines_.word(); !word.empty(); word = lines_.word()) {
        entry->second.words.emplace_back(word);
        check_size(0, entry->second.words.size());
      }
    }
    throw InputError("the header has no DATA line; the file is truncated, or not PCD");
  }

  [[nodiscard]] std::size_t count_in(const char* key, std::size_t index, std::size_t otherwise,
                                     std::size_t max_count) const {
    const Entry& entry = header_.at(key);
    return entry.words.empty() ? otherwise : parse_count(entry.words[index], entry.line, max_count);
  }

  void count_points() {
    const std::size_t grid = count_in("width", 0, 0, kMaxFilePoints) * count_in("height", 0, 1, kMaxFilePoints);
    points_ = count_in("points", 0, grid, kMaxFilePoints);
    if (grid != 0 && grid != points_) {
      throw InputError(
          fmt::format("it declares {} POINTS, but WIDTH times HEIGHT is {}. Correct the header", points_, grid));
    }
  }

  void lay_out_slots() {
    const std::vector<std::string>& names = header_["fields"].words;
    const std::vector<std::string>& types = header_["type"].words;
    const std::vector<std::string>& sizes = header_["size"].words;
    const std::size_t counts = header_["count"].words.size();
    if (types.size() != names.size() || sizes.size() != names.size() || (counts != 0 && counts != names.size())) {
      throw InputError(fmt::format("its {} FIELDS need as many entries in SIZE, TYPE and COUNT", names.size()));
    }
    std::array<bool, 3> found{};
    for (std::size_t field = 0; field < names.size(); ++field) {
      const std::string& name = names[field];
      const Scalar type = scalar_named(types[field] + sizes[field]);
      const std::size_t count = count_in("count", field, 1, kMaxColumns);
      check_size(points_, slots_.size() + count);
      for (std::size_t k = 0; k < count; ++k) {
        Slot slot{count == 1 ? name : fmt::format("{}_{}", name, k), type, point_bytes_, count * type.bytes,
                  k * type.bytes};
        if (const int axis = axis_named(slot.name); axis >= 0 && !std::exchange(found[axis], true)) slot.axis = axis;
        slot.is_colour = type.bytes == 4 && (lower_case(slot.name) == "rgb" || lower_case(slot.name) == "rgba");
        if (slot.is_colour) slot.type = scalar<std::uint32_t>();
        slot.is_padding = name == "_";
        slots_.push_back(std::move(slot));
      }
      point_bytes_ += count * type.bytes;
    }
    if (!found[0] || !found[1]) throw InputError("its FIELDS lack x or y");
    dimensions_ = found[2] ? 3 : 2;
  }

  [[noreturn]] void refuse_as_truncated(std::size_t present) const {
    throw InputError(fmt::format("it declares {} points but holds {}; the file is truncated", points_, present));
  }

  void read_text() {
    for (std::size_t point = 0; point < points_; ++point) {
      if (!lines_.next_line()) refuse_as_truncated(point);
      for (Slot& slot : slots_) {
        const std::string_view word = lines_.word();
        const double value = mesh_number(word, lines_.line_number());
        slot.values.push_back(slot.is_colour ? colour_in_text(value) : value);
        if (slot.axis >= 0) float_text_.note(word, value, slot.type);
      }
      if (!lines_.word().empty()) {
        throw InputError(fmt::format("line {}: it has more than the {} numbers that the header declares",
                                     lines_.line_number(), slots_.size()));
      }
    }
    if (lines_.next_line()) {
      throw InputError(fmt::format("line {}: it holds more than the {} points that it declares. Correct the header",
                                   lines_.line_number(), points_));
    }
  }

  [[nodiscard]] std::string decompressed(std::string_view body) const {
    constexpr std::size_t kSizes = 8;
    if (body.size() < kSizes || value_at<std::uint32_t>(body, 0) > body.size() - kSizes) {
      throw InputError(fmt::format("its compressed points stop after {} bytes; the file is truncated", body.size()));
    }
    const auto [packed, unpacked] = value_at<std::array<std::uint32_t, 2>>(body, 0);
    if (unpacked != points_ * point_bytes_ || unpacked > packed * kMaxExpansion) {
      throw InputError(fmt::format(
          "its {} compressed bytes cannot hold the {} points that it declares; the file is damaged", packed, points_));
    }
    std::string data(unpacked, '\0');
    if (unpacked > 0 && lzf_decompress(&body[kSizes], packed, data.data(), unpacked) != unpacked) {
      throw InputError("its compressed points do not unpack; the file is damaged");
    }
    return data;
  }

  void read_binary(std::string_view data, bool is_by_field) {
    if (data.size() / point_bytes_ < points_) refuse_as_truncated(data.size() / point_bytes_);
    for (Slot& slot : slots_) {
      if (slot.is_padding) continue;
      const std::size_t start = slot.field_offset * (is_by_field ? points_ : 1) + slot.offset;
      const std::size_t stride = is_by_field ? slot.field_bytes : point_bytes_;
      slot.values.resize(points_);
      for (std::size_t i = 0; i < points_; ++i) slot.values[i] = slot.type.decode(&data[start + i * stride]);
    }
  }

  Features take_cloud() {
    Features cloud{.dimensions = dimensions_, .points = std::vector<Double3>(points_)};
    for (Slot& slot : slots_) {
      std::vector<double> values = std::move(slot.values);
      if (slot.axis >= 0) {
        for (std::size_t i = 0; i < points_; ++i) cloud.points[i][slot.axis] = values[i];
      } else if (slot.is_colour) {
        cloud.point_columns.push_back(colour_channel("red", values, 16));
        cloud.point_columns.push_back(colour_channel("green", values, 8));
        cloud.point_columns.push_back(colour_channel("blue", values, 0));
      } else if (!slot.is_padding) {
        cloud.point_columns.push_back({.name = slot.name, .values = std::move(values)});
      }
    }
    float_text_.round(cloud.points);
    return cloud;
  }

  LineReader lines_;
  std::map<std::string, Entry> header_ = {{"fields", {}}, {"size", {}},   {"type", {}},  {"count", {}},
                                          {"width", {}},  {"height", {}}, {"points", {}}};
  std::size_t points_ = 0;
  std::size_t point_bytes_ = 0;
  int dimensions_ = 3;
  std::vector<Slot> slots_;
  FloatText float_text_;
};

}  // namespace

Features parse_pcd(std::string_view bytes, const Path& /*name*/) {
  std::string storage;
  return PcdReader(as_utf8(bytes, storage)).read();
}

}  // namespace dynascope
