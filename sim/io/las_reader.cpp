// LAS 1.0 to 1.4, as the ASPRS specifies them.
#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/io/binary.h"
#include "sim/io/feature_formats.h"

namespace dynascope {
namespace {

// Offsets in the header.
constexpr std::size_t kVersion = 24;
constexpr std::size_t kHeaderSize = 94;
constexpr std::size_t kPointsStart = 96;
constexpr std::size_t kRecordCount = 100;
constexpr std::size_t kPointFormat = 104;
constexpr std::size_t kPointSize = 105;
constexpr std::size_t kLegacyPointCount = 107;
constexpr std::size_t kScale = 131;
constexpr std::size_t kOffset = 155;
constexpr std::size_t kShortHeader = 227;
constexpr std::size_t kExtendedRecordsStart = 235;
constexpr std::size_t kExtendedRecordCount = 243;
constexpr std::size_t kPointCount = 247;
constexpr std::size_t kLongHeader = 375;

constexpr unsigned kCompressionBits = 0xC0;
constexpr unsigned kFirstWideFormat = 6;

// An offset is 0 where the format has no such field.
struct PointFormat {
  std::size_t size;
  std::size_t time;
  std::size_t colour;
};

constexpr std::array<PointFormat, 11> kPointFormats = {{{20, 0, 0},
                                                        {28, 20, 0},
                                                        {26, 0, 20},
                                                        {34, 20, 28},
                                                        {57, 20, 0},
                                                        {63, 20, 28},
                                                        {30, 22, 0},
                                                        {36, 22, 30},
                                                        {38, 22, 30},
                                                        {59, 22, 0},
                                                        {67, 22, 30}}};

std::string epsg_code(std::string_view geotiff_keys) {
  constexpr int kModelType = 1024, kGeographic = 2048, kProjected = 3072, kUserDefined = 32767;
  int geographic = 0;
  int projected = 0;
  for (std::size_t at = 8; at + 8 <= geotiff_keys.size(); at += 8) {
    const auto [key, location, count, value] = value_at<std::array<std::uint16_t, 4>>(geotiff_keys, at);
    if (location != 0) continue;
    if (key == kGeographic) geographic = value;
    if (key == kProjected) projected = value;
    // A projection with no code is not named by the code of its datum.
    if (key == kModelType && value == 1 && projected == 0) projected = kUserDefined;
  }
  const int code = projected != 0 ? projected : geographic;
  return code > 0 && code < kUserDefined ? fmt::format("EPSG:{}", code) : "";
}

struct Projection {
  std::string wkt;
  std::string code;

  // The extended records differ from the others in the type of their length.
  template <class Length>
  void read_records(std::string_view bytes, std::uint64_t at, std::uint32_t count) {
    constexpr std::size_t kUser = 2, kId = 18, kLength = 20, kHeader = 52 + sizeof(Length);
    constexpr int kWktId = 2112, kGeotiffKeysId = 34735;
    for (std::uint32_t record = 0; record < count; ++record) {
      if (at > bytes.size() || bytes.size() - at < kHeader ||
          value_at<Length>(bytes, at + kLength) > bytes.size() - at - kHeader) {
        throw InputError(
            fmt::format("variable-length record {} of {}, at byte {}, runs past the end; the file is "
                        "truncated or damaged",
                        record + 1, count, at));
      }
      const std::string_view data = bytes.substr(at + kHeader, value_at<Length>(bytes, at + kLength));
      if (bytes.substr(at + kUser).starts_with("LASF_Projection")) {
        const int id = value_at<std::uint16_t>(bytes, at + kId);
        if (id == kWktId) wkt = data.substr(0, data.find('\0'));
        if (id == kGeotiffKeysId) code = epsg_code(data);
      }
      at += kHeader + data.size();
    }
  }
};

std::string coordinate_system(std::string_view bytes, bool is_extended) {
  Projection projection;
  projection.read_records<std::uint16_t>(bytes, value_at<std::uint16_t>(bytes, kHeaderSize),
                                         value_at<std::uint32_t>(bytes, kRecordCount));
  if (is_extended) {
    projection.read_records<std::uint64_t>(bytes, value_at<std::uint64_t>(bytes, kExtendedRecordsStart),
                                           value_at<std::uint32_t>(bytes, kExtendedRecordCount));
  }
  return projection.wkt.empty() ? projection.code : projection.wkt;
}

struct PointRecords {
  std::string_view bytes;
  std::size_t size;

  template <class Read>
  [[nodiscard]] auto map(Read read) const {
    std::vector<decltype(read(bytes))> values;
    values.reserve(bytes.size() / size);
    for (std::size_t at = 0; at < bytes.size(); at += size) values.push_back(read(bytes.substr(at)));
    return values;
  }

  [[nodiscard]] Column bits(const char* name, std::size_t offset, unsigned mask) const {
    return {.name = name, .values = map([&](std::string_view point) -> double {
                            return value_at<std::uint16_t>(point, offset) & mask;
                          })};
  }
};

PointRecords point_records(std::string_view bytes, const PointFormat& format, bool is_extended) {
  std::uint64_t count = is_extended ? value_at<std::uint64_t>(bytes, kPointCount) : 0;
  if (count == 0) count = value_at<std::uint32_t>(bytes, kLegacyPointCount);
  const std::size_t size = value_at<std::uint16_t>(bytes, kPointSize);
  const std::size_t start = value_at<std::uint32_t>(bytes, kPointsStart);
  if (size < format.size || start < (is_extended ? kLongHeader : kShortHeader)) {
    throw InputError(
        fmt::format("its header puts points of {} bytes at byte {}, which its format does not allow; the "
                    "file is damaged",
                    size, start));
  }
  const std::string_view body = bytes.substr(std::min(start, bytes.size()));
  if (count > body.size() / size) {
    throw InputError(
        fmt::format("it declares {} points but holds {}; the file is truncated", count, body.size() / size));
  }
  check_size(count, 0);
  return {body.substr(0, count * size), size};
}

std::vector<Column> columns_of(const PointRecords& records, const PointFormat& format, bool is_wide) {
  std::vector<Column> columns;
  columns.push_back(records.bits("intensity", 12, 0xFFFF));
  columns.push_back(records.bits("classification", is_wide ? 16 : 15, is_wide ? 0xFF : 0x1F));
  columns.push_back(records.bits("return_number", 14, is_wide ? 0x0F : 0x07));
  if (format.time != 0) {
    columns.push_back({.name = "gps_time", .values = records.map([&](std::string_view point) {
                         return value_at<double>(point, format.time);
                       })});
  }
  if (format.colour != 0) {
    for (std::size_t at = format.colour; const char* name : {"red", "green", "blue"}) {
      columns.push_back(records.bits(name, at, 0xFFFF));
      at += 2;
    }
  }
  return columns;
}

}  // namespace

Features refuse_laz(std::string_view /*bytes*/, const Path& /*name*/) {
  throw InputError(
      "it is compressed LAZ, which is not read. Convert it to LAS with 'laszip -i in.laz -o out.las' or 'pdal "
      "translate "
      "in.laz out.las'");
}

Features parse_las(std::string_view bytes, const Path& name) {
  if (!bytes.starts_with("LASF")) throw InputError("it does not begin with 'LASF', as a LAS point cloud does");
  const bool is_extended = bytes.size() >= kShortHeader && bytes[kVersion + 1] >= 4;
  if (bytes.size() < (is_extended ? kLongHeader : kShortHeader)) {
    throw InputError(fmt::format("it stops at byte {}, within its header; the file is truncated", bytes.size()));
  }
  const unsigned format = value_at<std::uint8_t>(bytes, kPointFormat);
  if ((format & kCompressionBits) != 0) refuse_laz(bytes, name);
  const auto [major, minor] = value_at<std::array<std::uint8_t, 2>>(bytes, kVersion);
  if (major != 1 || minor > 4 || format >= kPointFormats.size()) {
    throw InputError(fmt::format(
        "it is LAS {}.{} with point format {}. Save it as LAS 1.2 to 1.4, in a format up to 10", major, minor, format));
  }
  const auto scale = value_at<Double3>(bytes, kScale);
  const auto offset = value_at<Double3>(bytes, kOffset);
  if (!std::isnormal(scale.x * scale.y * scale.z) || !std::isfinite(length(offset))) {
    throw InputError("a scale in its header is 0, or a scale or an offset is not finite; the file is damaged");
  }
  const PointRecords records = point_records(bytes, kPointFormats[format], is_extended);
  Features cloud{.dimensions = 3, .coordinate_system = coordinate_system(bytes, is_extended)};
  cloud.points = records.map([&](std::string_view point) {
    const auto steps = value_at<Int3>(point, 0);
    return Double3{steps.x * scale.x, steps.y * scale.y, steps.z * scale.z} + offset;
  });
  cloud.point_columns = columns_of(records, kPointFormats[format], format >= kFirstWideFormat);
  return cloud;
}

}  // namespace dynascope
