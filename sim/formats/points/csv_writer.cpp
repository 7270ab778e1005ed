// A table with a row for each point or, for lines alone, for each segment.
#include "sim/base/output_file.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"

namespace dynascope {
namespace {

// In quotes, and never so that a spreadsheet would take it for a formula.
std::string as_cell(std::string_view name) {
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos)
    return std::string(name);
  std::string cell = name.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + "\"";
}

}  // namespace

void write_csv(const Path& path, const Features& features, Omissions& omissions) {
  const bool of_segments = features.triangles.empty() && !features.segment_columns.empty();
  const std::vector<Column>& columns = of_segments ? features.segment_columns : features.point_columns;
  if (!of_segments && !has_only_points(features)) omissions.add("triangles or segments");
  if (!features.coordinate_system.empty()) omissions.add("the coordinate system");
  OutputFile file(path);
  file.write(of_segments ? "x,y,z,end_x,end_y,end_z" : "x,y,z");
  for (const Column& column : columns) file.print(",{}", as_cell(column.name));
  for (std::size_t row = 0; row < (of_segments ? features.segments.size() : features.points.size()); ++row) {
    const Double3 p = features.points[of_segments ? features.segments[row].from : row];
    file.print("\n{},{},{}", p.x, p.y, p.z);
    if (of_segments) {
      const Double3 end = features.points[features.segments[row].to];
      file.print(",{},{},{}", end.x, end.y, end.z);
    }
    for (const Column& column : columns) file.print(",{}", column.values[row]);
  }
  file.write("\n");
  file.commit();
}

}  // namespace dynascope
