// ESRI shapefiles. Shapelib reads them from memory, once their sizes have been checked.
#include <fmt/format.h>
#include <shapefil.h>

#include <cstdio>
#include <memory>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/points/outlines.h"

namespace dynascope {
namespace {

constexpr std::size_t kHeader = 100;
constexpr std::size_t kLengthOffset = 24;
constexpr std::size_t kTypeOffset = 32;
constexpr std::size_t kRecordHeader = 8;

struct MemoryFile {
  std::string_view extension;
  std::string_view bytes;
  std::size_t at = 0;
};

// Before shapelib 1.6, its hook for opening takes nothing but a name.
thread_local std::span<MemoryFile> offered_files;

MemoryFile& file_of(SAFile handle) { return *reinterpret_cast<MemoryFile*>(handle); }

template <class Open>
auto open_in_memory(Open open, std::span<MemoryFile> files) {
  SAHooks hooks{};
  // Shapelib 1.6 passes one more argument than 1.5.
  hooks.FOpen = [](const char* name, const char* /*access*/, auto... /*user_data*/) -> SAFile {
    const auto file = std::ranges::find(offered_files, extension_of(name), &MemoryFile::extension);
    return file == offered_files.end() ? nullptr : reinterpret_cast<SAFile>(&*file);
  };
  hooks.FRead = [](void* to, SAOffset size, SAOffset count, SAFile handle) -> SAOffset {
    MemoryFile& file = file_of(handle);
    if (size == 0 || file.at > file.bytes.size()) return 0;
    const std::size_t copied = file.bytes.copy(static_cast<char*>(to), size * count, file.at);
    file.at += copied;
    return copied / size;
  };
  hooks.FSeek = [](SAFile handle, SAOffset offset, int whence) -> SAOffset {
    MemoryFile& file = file_of(handle);
    file.at = offset + (whence == SEEK_END ? file.bytes.size() : 0) + (whence == SEEK_CUR ? file.at : 0);
    return 0;
  };
  hooks.FTell = [](SAFile handle) -> SAOffset { return file_of(handle).at; };
  hooks.FClose = [](SAFile /*handle*/) { return 0; };
  hooks.Error = [](const char* /*message*/) {};
  offered_files = files;
  return open("memory", "rb", &hooks);
}

// Lengths and offsets are big-endian counts of 16-bit words.
std::size_t length_at(std::string_view bytes, std::size_t offset) {
  return 2 * std::size_t{byte_swapped(value_at<std::uint32_t>(bytes, offset))};
}

std::string as_length(std::size_t bytes) {
  return std::string(bytes_of(byte_swapped(static_cast<std::uint32_t>(bytes / 2))));
}

// The types with heights or measures are numbered 10 and 20 above the plain ones.
int plain_type(int type) { return type == SHPT_MULTIPATCH ? type : type % 10; }
bool has_heights(int type) { return type / 10 == 1 || type == SHPT_MULTIPATCH; }

// Returns the count of its points, or nothing if they do not fit in it.
std::optional<std::size_t> points_in_record(std::string_view record, int file_type) {
  if (record.size() < 4) return std::nullopt;
  const int type = value_at<int>(record, 0);
  if (type == SHPT_NULL) return 0;
  if (type != file_type) return std::nullopt;
  const std::size_t point_bytes = has_heights(type) ? 24 : 16;
  if (plain_type(type) == SHPT_POINT) return record.size() >= 4 + point_bytes ? std::optional(1UL) : std::nullopt;
  const bool has_parts = plain_type(type) != SHPT_MULTIPOINT;
  const std::size_t head = has_parts ? 44 : 40;
  if (record.size() < head) return std::nullopt;
  const std::size_t parts = has_parts ? value_at<std::uint32_t>(record, 36) : 0;
  const std::size_t points = value_at<std::uint32_t>(record, head - 4);
  const std::size_t needed =
      head + parts * (type == SHPT_MULTIPATCH ? 8 : 4) + points * point_bytes + (has_heights(type) ? 16 : 0);
  return needed <= record.size() ? std::optional(points) : std::nullopt;
}

int checked_type(std::string_view bytes) {
  if (bytes.size() < kHeader || byte_swapped(value_at<int>(bytes, 0)) != 9994) {
    throw InputError("it does not begin with a shapefile's header; the file is truncated, or of another format");
  }
  if (const std::size_t length = length_at(bytes, kLengthOffset); length > bytes.size()) {
    throw InputError(fmt::format("it declares {} bytes but holds {}; the file is truncated", length, bytes.size()));
  }
  const int type = value_at<int>(bytes, kTypeOffset);
  if (std::string_view(SHPTypeName(type)).starts_with("Unknown")) {
    throw InputError(fmt::format("its header names the type of shape {}, which does not exist", type));
  }
  return type;
}

// What the .shx file would hold.
std::string index_of(std::string_view bytes, int type) {
  std::string index(bytes.substr(0, kHeader));
  std::size_t points = 0;
  for (std::size_t at = kHeader, record = 1; at < length_at(bytes, kLengthOffset); ++record) {
    const std::size_t left = bytes.size() - at;
    const std::size_t length = left < kRecordHeader ? 0 : length_at(bytes, at + 4);
    const std::optional<std::size_t> count =
        kRecordHeader + length > left ? std::nullopt : points_in_record(bytes.substr(at + kRecordHeader, length), type);
    if (!count) {
      throw InputError(
          fmt::format("record {}, at byte {}, does not hold what it declares; the file is truncated or "
                      "damaged. Export it again",
                      record, at));
    }
    check_size(points += *count, 0);
    index += as_length(at) + as_length(length);
    at += kRecordHeader + length;
  }
  return index.replace(kLengthOffset, 4, as_length(index.size()));
}

// The .dbf file, with a row for each record.
class AttributeTable {
 public:
  AttributeTable(const Path& path, int records) : bytes_(read_file(path, kMaxSidecarBytes)), file_{".dbf", bytes_} {
    if (holds(records)) table_.reset(open_in_memory(DBFOpenLL, {&file_, 1}));
    if (!table_) {
      throw InputError(
          fmt::format("{} does not hold a row for each of its {} records; it is truncated, or belongs to "
                      "another file. Export both again, or remove it",
                      path.filename().string(), records));
    }
    for (int field = 0; field < DBFGetFieldCount(table_.get()); ++field) {
      std::array<char, XBASE_FLDNAME_LEN_READ + 1> name{};
      const DBFFieldType type = DBFGetFieldInfo(table_.get(), field, name.data(), nullptr, nullptr);
      if (type == FTInteger || type == FTDouble) numeric_fields_.emplace_back(field, name.data());
    }
  }

  [[nodiscard]] bool is_deleted(int record) const { return DBFIsRecordDeleted(table_.get(), record) != 0; }

  void copy_row(int record, FeatureAttributes& attributes) const {
    for (const auto& [field, name] : numeric_fields_) {
      const char* text = DBFReadStringAttribute(table_.get(), record, field);
      std::optional<double> value = parse_number(trimmed(text));
      if (!value) value = parse_number(trimmed(text), ',');
      if (value) attributes.set(name, *value);
    }
  }

 private:
  [[nodiscard]] bool holds(std::size_t records) const {
    constexpr std::size_t kDescriptor = 32;
    if (bytes_.size() < kDescriptor || value_at<std::uint32_t>(bytes_, 4) != records) return false;
    const std::size_t header = value_at<std::uint16_t>(bytes_, 8);
    const std::size_t row = value_at<std::uint16_t>(bytes_, 10);
    if (header <= kDescriptor || header + records * row > bytes_.size()) return false;
    std::size_t widths = 1;
    for (std::size_t at = kDescriptor; at + kDescriptor <= header && bytes_[at] != '\r'; at += kDescriptor) {
      widths += value_at<std::uint8_t>(bytes_, at + 16);
    }
    return widths <= row;
  }

  std::string bytes_;
  MemoryFile file_;
  std::unique_ptr<DBFInfo, decltype(&DBFClose)> table_{nullptr, DBFClose};
  std::vector<std::pair<int, std::string>> numeric_fields_;
};

void add_shape(Features& outline, const SHPObject& shape, int& polygons) {
  const auto first = static_cast<int>(outline.points.size());
  for (int i = 0; i < shape.nVertices; ++i) {
    outline.points.push_back({shape.padfX[i], shape.padfY[i], outline.dimensions == 3 ? shape.padfZ[i] : 0});
  }
  const int type = plain_type(shape.nSHPType);
  if (shape.nVertices == 0 || (type != SHPT_ARC && type != SHPT_POLYGON)) return;
  const int polygon = type == SHPT_POLYGON ? polygons++ : kNoPolygon;
  for (int part = 0; part < shape.nParts; ++part) {
    const int end = part + 1 < shape.nParts ? shape.panPartStart[part + 1] : shape.nVertices;
    add_path(outline, first + shape.panPartStart[part], first + end, polygon);
  }
}

}  // namespace

Features parse_shapefile(std::string_view bytes, const Path& name) {
  const int type = checked_type(bytes);
  const std::string index = index_of(bytes, type);
  std::array<MemoryFile, 2> files = {{{".shp", bytes}, {".shx", index}}};
  const std::unique_ptr<SHPInfo, decltype(&SHPClose)> shapes(open_in_memory(SHPOpenLL, files), SHPClose);
  if (!shapes) throw InputError("its header is damaged. Export it again");
  std::optional<AttributeTable> table;
  if (const Path path = sidecar(name, ".dbf"); !path.empty()) table.emplace(path, shapes->nRecords);

  Features outline{.dimensions = has_heights(type) ? 3 : 2};
  FeatureAttributes attributes;
  for (int record = 0, polygons = 0; record < shapes->nRecords; ++record) {
    const std::unique_ptr<SHPObject, decltype(&SHPDestroyObject)> shape(SHPReadObject(shapes.get(), record),
                                                                        SHPDestroyObject);
    if (!shape) throw InputError(fmt::format("record {} is damaged. Export the file again", record + 1));
    if (!table || !table->is_deleted(record)) add_shape(outline, *shape, polygons);
    if (table) table->copy_row(record, attributes);
    attributes.end_feature(outline.points.size());
  }
  attributes.add_columns(outline);
  if (type == SHPT_MULTIPATCH) outline.warnings.emplace_back("Of its multipatches, only the points were read.");
  if (const Path path = sidecar(name, ".prj"); !path.empty()) {
    outline.coordinate_system = as_utf8(read_file(path, kMaxCoordinateSystemBytes));
  }
  return outline;
}

}  // namespace dynascope
