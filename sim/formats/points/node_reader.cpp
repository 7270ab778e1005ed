// Triangle's .node and .poly files, and TetGen's .node.
#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/feature_formats.h"
#include "sim/formats/table/columns.h"
#include "sim/formats/table/header_notes.h"

namespace dynascope {
namespace {

class NodeReader {
 public:
  explicit NodeReader(std::string_view bytes) : text_(as_utf8(bytes, storage_)), lines_(text_) {}

  Features read_vertices() {
    const std::size_t count = begin_list("vertices");
    Features features{.dimensions = static_cast<int>(optional_count(2)),
                      .coordinate_system = noted_coordinate_system(text_)};
    if (features.dimensions != 2 && features.dimensions != 3) {
      refuse(fmt::format("it states {} dimensions, not 2 or 3", features.dimensions));
    }
    const std::size_t attributes = optional_count(0);
    const bool has_markers = optional_count(0) > 0;
    check_size(count, attributes);
    const std::vector<std::string> names = noted_columns(text_);
    std::vector<Column>& columns = features.point_columns;
    for (std::size_t i = 0; i < attributes; ++i) {
      columns.push_back({names.size() == attributes ? names[i] : fmt::format("attribute_{}", i + 1)});
    }
    if (has_markers) columns.push_back({kBoundaryMarker});

    for (std::size_t i = 0; i < count; ++i) {
      const double label = begin_item(i, count, "vertices");
      if (i == 0) first_label_ = label;
      if (stray_label_line_ == 0 && label != first_label_ + static_cast<double>(i)) {
        stray_label_line_ = lines_.line_number();
      }
      features.points.push_back(point(features.dimensions));
      for (std::size_t k = 0; k < attributes; ++k) columns[k].values.push_back(number());
      if (has_markers) columns.back().values.push_back(marker());
    }
    return features;
  }

  // The number by which segments name the first vertex.
  [[nodiscard]] double first_label() const {
    if (stray_label_line_ == 0 && first_label_ == std::floor(first_label_)) return first_label_;
    throw InputError(fmt::format(
        "line {}: the vertices are not numbered in order. Number them from 0 or 1, with no gap", stray_label_line_));
  }

  void read_segments(Features& features, double first_label) {
    const std::size_t count = begin_list("segments");
    const bool has_markers = optional_count(0) > 0;
    if (has_markers) features.segment_columns.push_back({kBoundaryMarker});
    const auto vertex = [&] {
      const double label = number();
      const double index = label - first_label;
      const auto vertices = static_cast<double>(features.points.size());
      if (index != std::floor(index) || index < 0 || index >= vertices) {
        refuse(fmt::format("a segment names vertex {}, but they run from {} to {}", label, first_label,
                           first_label + vertices - 1));
      }
      return static_cast<int>(index);
    };
    for (std::size_t i = 0; i < count; ++i) {
      begin_item(i, count, "segments");
      features.segments.push_back({vertex(), vertex()});
      if (has_markers) features.segment_columns[0].values.push_back(marker());
    }
    features.polygons.assign(count, -1);
  }

  void read_holes(Features& features) {
    const std::size_t count = begin_list("holes");
    if (!word().empty()) refuse("the count of holes belongs here, alone. Check the counts of vertices and segments");
    for (std::size_t i = 0; i < count; ++i) {
      begin_item(i, count, "holes");
      const Double3 hole = features.holes.emplace_back(point(2));
      if (!std::isfinite(hole.x) || !std::isfinite(hole.y)) refuse("a hole is not finite. Mend or remove it");
    }
  }

  void expect_end() {
    if (next_line()) refuse("it holds more vertices than it declares. Correct the count on its first line");
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("line {}: {}", lines_.line_number(), why));
  }

  bool next_line() {
    while (lines_.next_line()) {
      const std::string_view line = lines_.rest_of_line();
      words_ = LineReader(line.substr(0, line.find('#')));
      if (words_.next_line()) return true;
    }
    return false;
  }

  std::string_view word() {
    std::string_view found = words_.word();
    if (found.ends_with(',')) found.remove_suffix(1);
    return found;
  }

  double number() { return mesh_number(word(), lines_.line_number()); }
  double marker() { return words_.rest_of_line().empty() ? 0 : number(); }
  Double3 point(int dimensions) { return {number(), number(), dimensions == 3 ? number() : 0}; }

  std::size_t optional_count(std::size_t otherwise) {
    return words_.rest_of_line().empty() ? otherwise : parse_count(word(), lines_.line_number(), kMaxColumns);
  }

  std::size_t begin_list(const char* items) {
    if (!next_line()) {
      refuse(fmt::format("it stops before the count of {}; the file is truncated. If there are none, add a 0", items));
    }
    return parse_count(word(), lines_.line_number(), kMaxFilePoints);
  }

  // Returns the item's label.
  double begin_item(std::size_t done, std::size_t count, const char* items) {
    if (!next_line()) refuse(fmt::format("it declares {} {} but holds {}; the file is truncated", count, items, done));
    return number();
  }

  std::string storage_;
  std::string_view text_;
  LineReader lines_;
  LineReader words_{""};
  double first_label_ = 0;
  long stray_label_line_ = 0;
};

std::pair<Features, double> vertices_beside(const Path& poly) {
  const Path node = sidecar(poly, ".node");
  if (node.empty()) {
    throw InputError(
        fmt::format("it lists no vertices, so they must be in {}, which is missing. Put it beside this file",
                    Path(poly).replace_extension(".node").filename().string()));
  }
  const std::string bytes = read_file(node, kMaxSidecarBytes);
  try {
    NodeReader reader(bytes);
    return {reader.read_vertices(), reader.first_label()};
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}, {}", node.filename().string(), error.what()));
  }
}

}  // namespace

Features parse_node(std::string_view bytes, const Path& /*name*/) {
  NodeReader reader(bytes);
  Features features = reader.read_vertices();
  reader.expect_end();
  return features;
}

Features parse_poly(std::string_view bytes, const Path& name) {
  NodeReader reader(bytes);
  Features features = reader.read_vertices();
  if (features.dimensions == 3) {
    throw InputError("it states 3 dimensions, and TetGen's facets are not read. Save its vertices as a .node file");
  }
  double first_label = reader.first_label();
  if (features.points.empty()) std::tie(features, first_label) = vertices_beside(name);
  reader.read_segments(features, first_label);
  reader.read_holes(features);
  return features;
}

}  // namespace dynascope
