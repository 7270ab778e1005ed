// Triangle's .node, .ele and .poly files, numbered from 1.
#include <algorithm>
#include <optional>

#include "sim/base/output_file.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"
#include "sim/formats/table/header_notes.h"

namespace dynascope {
namespace {

const Column* marker_among(const std::vector<Column>& columns) {
  const Column* marker = find_column(columns, kBoundaryMarker);
  return marker != nullptr && marker->is_whole ? marker : nullptr;
}

// Ends a line.
void write_values(OutputFile& file, const std::vector<Column>& columns, std::size_t row, const Column* marker) {
  for (const Column& column : columns) {
    if (&column != marker) file.print(" {}", column.values[row]);
  }
  if (marker != nullptr) file.print(" {}", static_cast<int>(marker->values[row]));
  file.write("\n");
}

void write_node(OutputFile& file, const Features& features) {
  const Column* marker = marker_among(features.point_columns);
  std::vector<std::string> names = distinct_names(features.point_columns);
  if (marker != nullptr) names.erase(names.begin() + (marker - features.point_columns.data()));
  file.write(coordinate_system_notes("#", features.coordinate_system) + column_notes("#", names));
  file.print("{} {} {} {:d}\n", features.points.size(), features.dimensions, names.size(), marker != nullptr);
  for (std::size_t i = 0; i < features.points.size(); ++i) {
    file.print("{}", i + 1);
    for (int axis = 0; axis < features.dimensions; ++axis) file.print(" {}", features.points[i][axis]);
    write_values(file, features.point_columns, i, marker);
  }
}

void write_ele(OutputFile& file, const Features& features) {
  file.write(column_notes("#", distinct_names(features.triangle_columns)));
  file.print("{} 3 {}\n", features.triangles.size(), features.triangle_columns.size());
  for (std::size_t i = 0; i < features.triangles.size(); ++i) {
    const auto [a, b, c] = features.triangles[i];
    file.print("{} {} {} {}", i + 1, a + 1, b + 1, c + 1);
    write_values(file, features.triangle_columns, i, nullptr);
  }
}

void write_poly(OutputFile& file, const Features& features, Omissions& omissions) {
  const Column* marker = marker_among(features.segment_columns);
  file.print("0 2 0 0\n{} {:d}\n", features.segments.size(), marker != nullptr);
  for (std::size_t i = 0; i < features.segments.size(); ++i) {
    file.print("{} {} {}", i + 1, features.segments[i].from + 1, features.segments[i].to + 1);
    write_values(file, {}, i, marker);
  }
  file.print("{}\n", features.holes.size());
  for (std::size_t i = 0; i < features.holes.size(); ++i) {
    file.print("{} {} {}\n", i + 1, features.holes[i].x, features.holes[i].y);
  }
  omissions.add_columns("segments", features.segment_columns, marker);
}

}  // namespace

std::vector<Path> node_files(const Path& path) {
  std::vector<Path> paths;
  for (const char* extension : {".node", ".ele", ".poly"}) {
    paths.push_back(extension == extension_of(path) ? path : Path(path).replace_extension(extension));
  }
  return paths;
}

void write_node_files(const Path& path, const Features& features, Omissions& omissions) {
  const std::vector<Path> paths = node_files(path);
  OutputFile node(paths[0]);
  OutputFile ele(paths[1]);
  std::optional<OutputFile> poly;
  write_node(node, features);
  write_ele(ele, features);
  if (!features.segments.empty() || path == paths[2]) write_poly(poly.emplace(paths[2]), features, omissions);
  // They refer to each other, so none appears until the disk has taken all.
  node.flush();
  ele.flush();
  if (poly) poly->commit();
  ele.commit();
  node.commit();
}

}  // namespace dynascope
