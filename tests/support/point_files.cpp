#include "tests/support/point_files.h"

#include <fmt/format.h>

#include <cmath>

namespace dynascope {
namespace {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U64 = std::uint64_t;

std::string padded(std::string bytes, std::size_t size) {
  bytes.resize(size);
  return bytes;
}

int size_of(const auto& items) { return static_cast<int>(items.size()); }

std::string las_point(int format, int i) {
  const U8 classification = i == 1 ? 5 : 2;
  std::string point = packed(1 + 100 * i, 2, -3, U16{700});
  // The neighbouring bits are set, as flags and counts of returns set them.
  point += format < 6 ? padded(packed(U8{0xFB}, static_cast<U8>(classification | 0x60)), 6)
                      : padded(packed(U8{0xF3}, U8{0xFB}, classification), 8);
  if (format != 0 && format != 2) point += packed(1.5);
  if (format == 2 || format == 3 || format == 5 || format == 7 || format == 8 || format == 10) {
    point += packed(U16{10}, U16{20}, U16{30});
  }
  if (format == 8 || format == 10) point += packed(U16{40});
  if (format == 4 || format == 5 || format >= 9) point += std::string(29, 'w');
  return point;
}

std::string las_record(U16 id, auto length, const std::string& data) {
  return padded(packed(U16{0}) + "LASF_Projection", 18) + packed(id, length) + std::string(32, '\0') + data;
}

// LZF, with no repeats found.
std::string as_literal_runs(const std::string& data) {
  std::string runs;
  for (std::size_t at = 0; at < data.size(); at += 32) {
    const std::string run = data.substr(at, 32);
    runs += static_cast<char>(run.size() - 1) + run;
  }
  return runs;
}

std::string shp_record(int type, const Shape& shape) {
  if (shape.empty()) return packed(0);
  std::string starts;
  std::string places;
  std::string heights;
  for (const std::vector<Double3>& part : shape) {
    starts += packed(size_of(places) / 16);
    for (const Double3& p : part) {
      places += packed(p.x, p.y);
      if (type / 10 == 1) heights += packed(p.z);
    }
  }
  if (type % 10 == 1) return packed(type) + places + heights;
  const std::string count = packed(size_of(places) / 16);
  return padded(packed(type), 36) + (type % 10 == 8 ? count : packed(size_of(shape)) + count + starts) + places +
         (heights.empty() ? "" : packed(0.0, 0.0) + heights);
}

}  // namespace

std::string las_file(int minor_version, int point_format) {
  const bool is_extended = minor_version == 4;
  const int header_size = std::array{227, 235, 375}[minor_version - 2];
  const std::array<U16, 12> keys = {1, 1, 0, 2, 2048, 0, 1, 4326, 3072, 0, 1, 32617};
  const std::string record = las_record(34735, U16{sizeof(keys)}, packed(keys));
  const std::string points = las_point(point_format, 0) + las_point(point_format, 1) + las_point(point_format, 2);
  const int start = header_size + size_of(record);
  std::string header = padded(padded("LASF", 24) + packed(U8{1}, static_cast<U8>(minor_version)), 94);
  header += packed(static_cast<U16>(header_size), start, 1, static_cast<U8>(point_format),
                   static_cast<U16>(points.size() / 3), is_extended ? 0 : 3);
  header = padded(header, 131) + packed(0.01, 0.01, 0.01, 612000.0, 5340000.0, 0.0);
  if (is_extended) header = padded(header, 235) + packed(U64{start + points.size()}, 1, U64{3});
  return padded(header, header_size) + record + points +
         (is_extended ? las_record(2112, U64{9}, padded("PROJCS[]", 9)) : "");
}

std::string pcd_file(const std::string& encoding) {
  constexpr int kColour = 0x0A141E;
  std::string text;
  std::string by_point;
  std::array<std::string, 5> by_field;
  for (int i = 0; i < 4; ++i) {
    const float x = i == 1 ? NAN : static_cast<float>(i) + 0.5F;
    text += fmt::format("{} 2 3 {} 7 8\n", x,
                        i == 0 ? fmt::to_string(kColour) : fmt::to_string(std::bit_cast<float>(kColour)));
    const std::array fields = {packed(x), packed(2.0F), packed(3.0F), packed(kColour), packed(U16{7}, U16{8})};
    for (std::size_t k = 0; k < fields.size(); ++k) {
      by_point += fields[k];
      by_field[k] += fields[k];
    }
  }
  const std::string header =
      "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb pair\nSIZE 4 4 4 4 2\nTYPE F F F F U\nCOUNT 1 1 1 1 2\nWIDTH 2\n"
      "HEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 4\nDATA " +
      encoding + "\n";
  if (encoding == "ascii") return header + text.substr(0, text.size() - 1);
  if (encoding == "binary") return header + by_point;
  const std::string runs = as_literal_runs(fmt::to_string(fmt::join(by_field, "")));
  return header + packed(size_of(runs), size_of(by_point)) + runs;
}

std::string shp_file(int type, const std::vector<Shape>& shapes) {
  std::string records;
  for (int number = 0; const Shape& shape : shapes) {
    const std::string record = shp_record(type, shape);
    records += packed(byte_swapped(++number), byte_swapped(size_of(record) / 2)) + record;
  }
  return padded(padded(packed(byte_swapped(9994)), 24) + packed(byte_swapped(50 + size_of(records) / 2), 1000, type),
                100) +
         records;
}

std::string dbf_file(const std::vector<std::string>& heights) {
  const auto field = [](const char* name, char type) {
    return padded(padded(padded(name, 11) + type, 16) + '\10', 32);
  };
  std::string bytes = padded(packed(3, size_of(heights), U16{97}, U16{17}), 32);
  bytes += field("NAME", 'C') + field("HEIGHT", 'N') + '\r';
  for (const std::string& height : heights) bytes += fmt::format(" {:8}{:>8}", "12", height);
  return bytes;
}

}  // namespace dynascope
