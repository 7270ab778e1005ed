// PLY, OBJ and STL files.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/base/output_file.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"
#include "sim/formats/table/float_text.h"
#include "sim/formats/table/header_notes.h"

namespace dynascope {
namespace {

// The columns of one element of a PLY file.
class PlyProperties {
 public:
  PlyProperties(const std::vector<Column>& columns, const std::vector<std::string>& taken)
      : columns_(columns), names_(distinct_names(columns, taken, '_')) {
    for (const Column& column : columns) is_byte_.push_back(is_colour_byte(column));
  }

  void declare(OutputFile& file) const {
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const char* whole_type = is_byte_[k] ? "uchar" : "int";
      file.print("property {} {}\n", columns_[k].is_whole ? whole_type : "double", names_[k]);
    }
  }

  void put(OutputFile& file, std::size_t row) const {
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const double value = columns_[k].values[row];
      if (is_byte_[k]) {
        file.put(static_cast<std::uint8_t>(value));
      } else {
        columns_[k].is_whole ? file.put(static_cast<int>(value)) : file.put(value);
      }
    }
  }

 private:
  // Viewers show colours only if they are bytes.
  static bool is_colour_byte(const Column& column) {
    return column.is_whole && (column.name == "red" || column.name == "green" || column.name == "blue") &&
           std::ranges::all_of(column.values, [](double value) { return value >= 0 && value <= 255; });
  }

  const std::vector<Column>& columns_;
  std::vector<std::string> names_;
  std::vector<bool> is_byte_;
};

void omit_all_columns(const Features& features, Omissions& omissions) {
  omissions.add_columns("points", features.point_columns);
  omissions.add_columns("segments", features.segment_columns);
  omissions.add_columns("triangles", features.triangle_columns);
}

double largest_rounding(const std::vector<Double3>& points) {
  double largest = 0;
  for (const Double3& p : points) largest = std::max(largest, length(rounded_to_floats(p) - p));
  return largest;
}

// A millionth of the points' extent, and on a map in metres no more than a millimetre.
double harmless_rounding(const std::vector<Double3>& points) {
  if (points.empty()) return 0;
  const Double3 low =
      std::accumulate(points.begin(), points.end(), points[0], [](Double3 a, Double3 b) { return lower_corner(a, b); });
  const Double3 high =
      std::accumulate(points.begin(), points.end(), points[0], [](Double3 a, Double3 b) { return upper_corner(a, b); });
  return std::min(1e-6 * length(high - low), 1e-3);
}

// The normal, and then the corners.
std::array<Double3, 4> facet(const Features& features, const std::array<int, 3>& triangle) {
  const Double3 a = features.points[triangle[0]];
  const Double3 b = features.points[triangle[1]];
  const Double3 c = features.points[triangle[2]];
  const Double3 normal = cross(b - a, c - a);
  return {std::isnormal(length(normal)) ? normal * (1 / length(normal)) : Double3{}, a, b, c};
}

void write_binary_stl(OutputFile& file, const Features& features) {
  file.print("{:80}", "Dynascope");
  file.put(static_cast<std::uint32_t>(features.triangles.size()));
  for (const auto& triangle : features.triangles) {
    for (const Double3& vector : facet(features, triangle)) file.put(vector.as<float>());
    file.put(std::uint16_t{0});
  }
}

void write_text_stl(OutputFile& file, const Features& features) {
  file.write("solid dynascope\n");
  for (const auto& triangle : features.triangles) {
    const auto [normal, a, b, c] = facet(features, triangle);
    file.print("facet normal {:g} {:g} {:g}\nouter loop\n", normal.x, normal.y, normal.z);
    for (const Double3& p : {a, b, c}) file.print("vertex {} {} {}\n", p.x, p.y, p.z);
    file.write("endloop\nendfacet\n");
  }
  file.write("endsolid dynascope\n");
}

}  // namespace

void write_ply(const Path& path, const Features& features, Omissions& /*omissions*/) {
  const PlyProperties of_points(features.point_columns, {"x", "y", "z"});
  const PlyProperties of_triangles(features.triangle_columns, {"vertex_indices"});
  const PlyProperties of_segments(features.segment_columns, {"vertex1", "vertex2"});
  OutputFile file(path);
  file.print("ply\nformat binary_little_endian 1.0\n{}",
             coordinate_system_notes("comment", features.coordinate_system));
  file.print("element vertex {}\nproperty double x\nproperty double y\nproperty double z\n", features.points.size());
  of_points.declare(file);
  if (!features.triangles.empty()) {
    file.print("element face {}\nproperty list uchar int vertex_indices\n", features.triangles.size());
    of_triangles.declare(file);
  }
  if (!features.segments.empty()) {
    file.print("element edge {}\nproperty int vertex1\nproperty int vertex2\n", features.segments.size());
    of_segments.declare(file);
  }
  file.write("end_header\n");
  for (std::size_t i = 0; i < features.points.size(); ++i) {
    file.put(features.points[i]);
    of_points.put(file, i);
  }
  for (std::size_t i = 0; i < features.triangles.size(); ++i) {
    file.put(std::uint8_t{3});
    file.put(features.triangles[i]);
    of_triangles.put(file, i);
  }
  for (std::size_t i = 0; i < features.segments.size(); ++i) {
    file.put(features.segments[i]);
    of_segments.put(file, i);
  }
  file.commit();
}

void write_obj(const Path& path, const Features& features, Omissions& omissions) {
  OutputFile file(path);
  file.write(coordinate_system_notes("#", features.coordinate_system));
  for (const Double3& p : features.points) file.print("v {} {} {}\n", p.x, p.y, p.z);
  for (const auto& [a, b, c] : features.triangles) file.print("f {} {} {}\n", a + 1, b + 1, c + 1);
  for (const auto& [from, to] : features.segments) file.print("l {} {}\n", from + 1, to + 1);
  file.commit();
  omit_all_columns(features, omissions);
}

void write_stl(const Path& path, const Features& features, Omissions& omissions) {
  OutputFile file(path);
  const double rounding = largest_rounding(features.points);
  if (rounding > harmless_rounding(features.points)) {
    write_text_stl(file, features);
  } else {
    write_binary_stl(file, features);
    if (rounding > 0) omissions.add(fmt::format("every digit: its floats move points by up to {:.2g}", rounding));
  }
  file.commit();
  omissions.add_loose_points(features, /*segments_are_written=*/false);
  if (!features.segments.empty()) omissions.add("the segments");
  omit_all_columns(features, omissions);
  if (!features.coordinate_system.empty()) omissions.add("the coordinate system");
}

}  // namespace dynascope
