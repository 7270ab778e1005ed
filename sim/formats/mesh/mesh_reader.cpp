#include "sim/formats/mesh/mesh_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/parallel.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr std::size_t kStlHeader = 84;
constexpr std::size_t kStlTriangle = 50;

std::uint32_t declared_triangles(std::string_view bytes) {
  return bytes.size() >= kStlHeader ? value_at<std::uint32_t>(bytes, kStlHeader - 4) : 0;
}

Mesh parse_binary_stl(std::string_view bytes) {
  if (bytes.size() < kStlHeader) throw InputError("the file is too short to be an STL mesh; it may be truncated");
  const std::size_t count = declared_triangles(bytes);
  const std::size_t present = (bytes.size() - kStlHeader) / kStlTriangle;
  if (present != count) {
    throw InputError(
        fmt::format("it declares {} triangles but holds {}; the file is truncated, or not STL", count, present));
  }
  check_triangle_count(count);
  const auto corner_at = [&](Index i) {
    return value_at<Float3>(bytes, kStlHeader + i / 3 * kStlTriangle + (1 + i % 3) * sizeof(Float3));
  };
  // Most corners are repeats, which are left out at once since they would take six times the memory.
  std::vector<int> numbers = first_equals(static_cast<int>(3 * count), [&](Index i) {
    const auto bits = std::bit_cast<Vec3<std::uint32_t>>(corner_at(i)).as<std::uint64_t>();
    return std::array{bits.x << 32U | bits.y, bits.z};
  });
  const std::vector<int> firsts = parallel_collect<int>(std::ssize(numbers), [&](Index i, std::vector<int>& found) {
    if (numbers[i] == i) found.push_back(static_cast<int>(i));
  });
  const Index bad = parallel_find(std::ssize(firsts),
                                  [&](Index i) { return !std::isfinite(length(corner_at(firsts[i]).as<double>())); });
  if (bad < std::ssize(firsts)) throw InputError(fmt::format("triangle {} is not finite", firsts[bad] / 3 + 1));
  Mesh mesh{parallel_map(std::ssize(firsts), [&](Index i) {
    numbers[firsts[i]] = ~static_cast<int>(i);
    return corner_at(firsts[i]).as<double>();
  })};
  const auto vertex_of = [&](Index i) { return ~(numbers[i] < 0 ? numbers[i] : numbers[numbers[i]]); };
  mesh.triangles = parallel_map(static_cast<Index>(count), [&](Index i) {
    return std::array{vertex_of(3 * i), vertex_of(3 * i + 1), vertex_of(3 * i + 2)};
  });
  return mesh;
}

Double3 read_point(LineReader& lines) {
  Double3 point;
  for (int axis = 0; axis < 3; ++axis) point[axis] = mesh_number(lines.word(), lines.line_number());
  return point;
}

GroupedMesh parse_text_stl(std::string_view text) {
  GroupedMesh solids;
  Mesh& mesh = solids.mesh;
  std::vector<int> corners;
  bool ended = false;
  LineReader lines(text);
  while (lines.next_line()) {
    const std::string keyword = lower_case(lines.word());
    if (keyword == "vertex") {
      corners.push_back(static_cast<int>(mesh.vertices.size()));
      mesh.vertices.push_back(read_point(lines));
      ended = false;
    } else if (keyword == "endloop") {
      if (corners.size() < 3 || corners.size() > kMaxPolygonCorners) {
        throw InputError(fmt::format("line {}: a facet has {} vertices, not 3", lines.line_number(), corners.size()));
      }
      mesh.add_polygon(std::exchange(corners, {}));
    } else if (keyword == "solid" || keyword == "facet") {
      if (keyword == "solid") solids.start_group(std::string(trimmed(lines.rest_of_line())));
      ended = false;
    } else if (keyword == "endsolid" || (keyword == "end" && lower_case(lines.word()) == "solid")) {
      ended = corners.empty();
    }
  }
  if (!ended)
    throw InputError(fmt::format("it stops at line {} with no 'endsolid'; the file is truncated", lines.line_number()));
  return solids;
}

// The words of an OBJ statement, up to a comment and across continued lines.
std::vector<std::string_view> arguments(LineReader& lines) {
  std::vector<std::string_view> words;
  for (std::string_view word = lines.word(); !word.empty() && word[0] != '#'; word = lines.word()) {
    if (word == "\\") {
      lines.next_line();
    } else {
      words.push_back(word);
    }
  }
  return words;
}

std::vector<int> read_face(LineReader& lines, std::size_t vertices) {
  std::vector<int> corners;
  const auto count = static_cast<double>(vertices);
  for (const std::string_view word : arguments(lines)) {
    const double number = parse_number(word.substr(0, word.find('/'))).value_or(0);
    if (number == 0 || number != std::floor(number) || std::abs(number) > count) {
      throw InputError(fmt::format("line {}: a face names vertex {}, but there are {} so far", lines.line_number(),
                                   quote(word), vertices));
    }
    corners.push_back(static_cast<int>(number > 0 ? number - 1 : count + number));
  }
  if (corners.size() < 3 || corners.size() > kMaxPolygonCorners) {
    throw InputError(fmt::format("line {}: a face has {} corners, and needs 3 to {}; the file may be truncated",
                                 lines.line_number(), corners.size(), kMaxPolygonCorners));
  }
  return corners;
}

}  // namespace

double mesh_number(std::string_view word, long line) {
  if (word.empty()) throw InputError(fmt::format("line {}: a number is missing; the file may be truncated", line));
  std::optional<double> number = parse_number(word);
  // Blanks separate the numbers here, so a lone comma can only be a decimal one.
  if (!number) number = parse_number(word, ',');
  if (!number) throw InputError(fmt::format("line {}: {} is not a number", line, quote(word)));
  return *number;
}

GroupedMesh parse_grouped_stl(std::string_view bytes) {
  // Many binary files begin with "solid" too, so the size decides first.
  if (bytes.size() == kStlHeader + kStlTriangle * declared_triangles(bytes)) return {parse_binary_stl(bytes)};
  std::string storage;
  const std::string_view text = as_utf8(bytes, storage);
  const std::string start = lower_case(text.substr(0, 4096));
  const bool is_text = start.find('\0') == std::string::npos && start.find("solid") != std::string::npos;
  return is_text ? parse_text_stl(text) : GroupedMesh{parse_binary_stl(bytes)};
}

GroupedMesh parse_grouped_obj(std::string_view bytes) {
  std::string storage;
  GroupedMesh groups;
  Mesh& mesh = groups.mesh;
  std::string object;
  for (LineReader lines(as_utf8(bytes, storage)); lines.next_line();) {
    const std::string_view keyword = lines.word();
    if (keyword == "v" || keyword == "V") mesh.vertices.push_back(read_point(lines));
    if (keyword == "f" || keyword == "F") mesh.add_polygon(read_face(lines, mesh.vertices.size()));
    if (keyword != "o" && keyword != "g") continue;
    const std::string name = fmt::format("{}", fmt::join(arguments(lines), " "));
    if (keyword == "o") object = name;
    const bool is_whole_object = name.empty() || name == object;
    groups.start_group(is_whole_object ? object : fmt::format("{}{}{}", object, object.empty() ? "" : "/", name));
  }
  return groups;
}

void check_finite(const Mesh& mesh) {
  const Index count = std::ssize(mesh.vertices);
  const Index first = parallel_find(count, [&](Index i) { return !std::isfinite(length(mesh.vertices[i])); });
  if (first < count) throw InputError(fmt::format("vertex {} is not finite", first + 1));
}

void check_triangle_count(std::size_t count) {
  if (count > kMaxMeshElements)
    throw InputError(fmt::format("it has {} triangles, over the limit of {}", count, kMaxMeshElements));
}

}  // namespace dynascope
