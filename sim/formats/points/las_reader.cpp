// LAS 1.0 to 1.4, as the ASPRS specifies them.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/parallel.h"
#include "sim/formats/points/feature_formats.h"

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

// The GeoTIFF keys whose values are in the directory itself.
class GeoKeys {
 public:
  GeoKeys() = default;
  explicit GeoKeys(std::string_view directory) {
    for (std::size_t at = 8; at + 8 <= directory.size(); at += 8) {
      const auto [key, location, count, value] = value_at<std::array<std::uint16_t, 4>>(directory, at);
      if (location == 0) values_[key] = value;
    }
  }

  void describe(PointFile& file) const {
    constexpr int kModelType = 1024, kGeographic = 2048, kProjected = 3072, kLinearUnit = 3076, kVertical = 4096,
                  kVerticalUnit = 4099;
    // A projection with no code is not named by the code of its datum.
    const bool is_projected = value(kModelType) == 1 || value(kProjected) != 0;
    file.coordinate_system = code(is_projected ? kProjected : kGeographic);
    file.vertical_system = code(kVertical);
    if (is_projected || value(kModelType) + value(kGeographic) == 0) file.units[0] = file.units[1] = unit(kLinearUnit);
    if (!is_projected && value(kModelType) == 2 && file.coordinate_system.empty())
      file.units[0] = file.units[1] = "degree";
    file.units[2] = unit(kVerticalUnit);
  }

 private:
  [[nodiscard]] int value(int key) const { return values_.contains(key) ? values_.at(key) : 0; }
  [[nodiscard]] std::string code(int key) const {
    constexpr int kUserDefined = 32767;
    return value(key) > 0 && value(key) < kUserDefined ? fmt::format("EPSG:{}", value(key)) : "";
  }
  [[nodiscard]] std::string unit(int key) const {
    static const std::map<int, std::string> names = {{9001, "m"}, {9002, "ft"}, {9003, "us-ft"}};
    return names.contains(value(key)) ? names.at(value(key)) : code(key);
  }

  std::map<int, int> values_;
};

struct Projection {
  std::string wkt;
  GeoKeys keys;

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
        if (id == kGeotiffKeysId) keys = GeoKeys(data);
      }
      at += kHeader + data.size();
    }
  }
};

void read_coordinate_system(std::string_view bytes, bool is_extended, PointFile& file) {
  Projection projection;
  projection.read_records<std::uint16_t>(bytes, value_at<std::uint16_t>(bytes, kHeaderSize),
                                         value_at<std::uint32_t>(bytes, kRecordCount));
  if (is_extended) {
    projection.read_records<std::uint64_t>(bytes, value_at<std::uint64_t>(bytes, kExtendedRecordsStart),
                                           value_at<std::uint32_t>(bytes, kExtendedRecordCount));
  }
  file.coordinate_system = projection.wkt;
  if (projection.wkt.empty()) projection.keys.describe(file);
}

struct PointRecords {
  std::string_view bytes;
  std::size_t size;

  [[nodiscard]] Index count() const { return static_cast<Index>(bytes.size() / size); }
  [[nodiscard]] std::string_view operator[](Index i) const { return bytes.substr(i * size); }

  template <class Read>
  [[nodiscard]] auto map(Read read) const {
    return parallel_map(count(), [&](Index i) { return read((*this)[i]); });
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

std::vector<Column> columns_of(const PointRecords& records, const PointFormat& format, bool is_wide, bool takes_all) {
  std::vector<Column> columns;
  if (takes_all) columns.push_back(records.bits("intensity", 12, 0xFFFF));
  columns.push_back(records.bits("classification", is_wide ? 16 : 15, is_wide ? 0xFF : 0x1F));
  if (!takes_all) return columns;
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

bool is_flagged(std::string_view point, bool is_wide, const PointOptions& options) {
  constexpr unsigned kLowNoise = 7, kHighNoise = 18;
  const unsigned flags = value_at<std::uint8_t>(point, 15);
  const unsigned kind = is_wide ? value_at<std::uint8_t>(point, 16) : flags & 0x1FU;
  const bool is_withheld = (flags & (is_wide ? 0x04U : 0x80U)) != 0;
  return (is_withheld && !options.keeps_withheld) ||
         ((kind == kLowNoise || kind == kHighNoise) && !options.keeps_noise);
}

}  // namespace

Features refuse_laz(std::string_view /*bytes*/, const Path& /*name*/) {
  throw InputError(
      "it is compressed LAZ, which is not read. Convert it to LAS with 'laszip -i in.laz -o out.las' or 'pdal "
      "translate "
      "in.laz out.las'");
}

PointFile parse_las(std::string_view bytes, const Path& name, const PointOptions& options) {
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
  const bool is_wide = format >= kFirstWideFormat;
  PointFile cloud{{.dimensions = 3}};
  read_coordinate_system(bytes, is_extended, cloud);
  cloud.flagged_points = parallel_collect<int>(records.count(), [&](Index i, std::vector<int>& flagged) {
    if (is_flagged(records[i], is_wide, options)) flagged.push_back(static_cast<int>(i));
  });
  cloud.points = records.map([&](std::string_view point) {
    const auto steps = value_at<Int3>(point, 0);
    return Double3{steps.x * scale.x, steps.y * scale.y, steps.z * scale.z} + offset;
  });
  cloud.point_columns = columns_of(records, kPointFormats[format], is_wide, options.needs_columns);
  return cloud;
}

}  // namespace dynascope
