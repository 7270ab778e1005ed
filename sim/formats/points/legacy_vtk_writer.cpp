// Legacy VTK files, in binary. VTK's own writer of them changes the locale of the whole process.
#include "sim/base/output_file.h"
#include "sim/base/text.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"

namespace dynascope {
namespace {

template <class... Values>
void put_big_endian(OutputFile& file, Values... values) {
  (file.put(byte_swapped(values)), ...);
}

std::string percent_encoded(std::string_view name) {
  std::string encoded;
  for (const unsigned char c : name) {
    encoded += c <= ' ' || c > '~' || c == '%' || c == '"' ? fmt::format("%{:02X}", c) : fmt::format("{:c}", c);
  }
  return encoded;
}

void write_coordinate_system(OutputFile& file, const std::string& text) {
  constexpr std::uint32_t kLengthInFourBytes = 1U << 30;
  if (text.empty()) return;
  file.write("FIELD FieldData 1\ncoordinate_system 1 1 string\n");
  put_big_endian(file, kLengthInFourBytes | static_cast<std::uint32_t>(text.size()));
  file.print("{}\n", text);
}

void write_columns(OutputFile& file, const char* section, std::size_t count, const std::vector<Column>& columns) {
  if (columns.empty() || count == 0) return;
  file.print("\n{} {}\nFIELD FieldData {}", section, count, columns.size());
  // VTK's reader takes these two for keywords.
  const std::vector<std::string> names = distinct_names(columns, {"null_array", "metadata"});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    file.print("\n{} 1 {} {}\n", percent_encoded(names[i]), count, columns[i].is_whole ? "int" : "double");
    for (const double value : columns[i].values) {
      columns[i].is_whole ? put_big_endian(file, static_cast<int>(value)) : put_big_endian(file, value);
    }
  }
}

void begin_cells(OutputFile& file, const char* section, std::size_t count, int corners) {
  if (count > 0) file.print("\n{} {} {}\n", section, count, count * (corners + 1));
}

}  // namespace

void write_legacy_vtk(const Path& path, const Features& features, Omissions& /*omissions*/) {
  OutputFile file(path);
  file.write("# vtk DataFile Version 4.2\nDynascope\nBINARY\nDATASET POLYDATA\n");
  write_coordinate_system(file, plain_text(features.coordinate_system));
  file.print("POINTS {} double\n", features.points.size());
  for (const Double3& p : features.points) put_big_endian(file, p.x, p.y, p.z);
  if (has_only_points(features)) {
    begin_cells(file, "VERTICES", features.points.size(), 1);
    for (int i = 0; i < std::ssize(features.points); ++i) put_big_endian(file, 1, i);
  }
  begin_cells(file, "LINES", features.segments.size(), 2);
  for (const auto& [from, to] : features.segments) put_big_endian(file, 2, from, to);
  begin_cells(file, "POLYGONS", features.triangles.size(), 3);
  for (const auto& [a, b, c] : features.triangles) put_big_endian(file, 3, a, b, c);
  write_columns(file, "CELL_DATA", features.segments.size() + features.triangles.size(), cell_columns(features));
  write_columns(file, "POINT_DATA", features.points.size(), features.point_columns);
  file.write("\n");
  file.commit();
}

}  // namespace dynascope
