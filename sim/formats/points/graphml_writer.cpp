// Points as the nodes of a graph, and segments as its edges.
#include "sim/base/output_file.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/table/columns.h"

namespace dynascope {
namespace {

// XML 1.0 has no way to write most control characters.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", int{c});
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

void declare(OutputFile& file, std::string_view owner, const std::vector<Column>& columns,
             const std::vector<std::string>& taken) {
  const std::vector<std::string> names = distinct_names(columns, taken);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    file.print("<key id=\"{0}{1}\" for=\"{0}\" attr.name=\"{2}\" attr.type=\"{3}\"/>\n", owner, k, escaped(names[k]),
               columns[k].is_whole ? "int" : "double");
  }
}

void put_row(OutputFile& file, std::string_view owner, const std::vector<Column>& columns, std::size_t row) {
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const double value = columns[k].values[row];
    if (std::isfinite(value)) file.print("<data key=\"{}{}\">{}</data>", owner, k, value);
  }
  file.print("</{}>\n", owner);
}

}  // namespace

void write_graphml(const Path& path, const Features& features, Omissions& omissions) {
  OutputFile file(path);
  file.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  for (const char axis : {'x', 'y', 'z'})
    file.print("<key id=\"{0}\" for=\"node\" attr.name=\"{0}\" attr.type=\"double\"/>\n", axis);
  declare(file, "node", features.point_columns, {"x", "y", "z"});
  declare(file, "edge", features.segment_columns, {});
  file.write("<graph edgedefault=\"undirected\">\n");
  for (std::size_t i = 0; i < features.points.size(); ++i) {
    const Double3 p = features.points[i];
    file.print(R"(<node id="n{}"><data key="x">{}</data><data key="y">{}</data><data key="z">{}</data>)", i, p.x, p.y,
               p.z);
    put_row(file, "node", features.point_columns, i);
  }
  for (std::size_t i = 0; i < features.segments.size(); ++i) {
    file.print(R"(<edge source="n{}" target="n{}">)", features.segments[i].from, features.segments[i].to);
    put_row(file, "edge", features.segment_columns, i);
  }
  file.write("</graph>\n</graphml>\n");
  file.commit();
  if (!features.triangles.empty()) omissions.add("the triangles");
  if (!features.coordinate_system.empty()) omissions.add("the coordinate system");
}

}  // namespace dynascope
