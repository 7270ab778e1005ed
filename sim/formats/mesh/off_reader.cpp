// Geomview's Object File Format, as text.
#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {
namespace {

void next_off_line(LineReader& lines) {
  while (lines.next_line()) {
    if (!trimmed(lines.rest_of_line()).starts_with('#')) return;
  }
  throw InputError(fmt::format("it stops at line {}; the file is truncated", lines.line_number()));
}

int off_integer(std::string_view word, long line, long low, long high) {
  const double number = mesh_number(word, line);
  if (number != std::floor(number) || number < static_cast<double>(low) || number > static_cast<double>(high))
    throw InputError(fmt::format("line {}: {} is not a whole number from {} to {}", line, quote(word), low, high));
  return static_cast<int>(number);
}

}  // namespace

Mesh parse_off(std::string_view bytes) {
  std::string storage;
  LineReader lines(as_utf8(bytes, storage));
  const auto integer = [&](long low, long high) { return off_integer(lines.word(), lines.line_number(), low, high); };
  next_off_line(lines);
  // The letters before OFF announce values that follow each vertex's coordinates.
  std::string_view first = lines.word();
  first.remove_prefix(std::min(first.find_first_not_of("STCN"), first.size()));
  if (!first.starts_with("OFF")) throw InputError("it does not begin with OFF, so it is not a 3D mesh in that format");
  // The counts may follow on the same line, and in ModelNet's files with no blank.
  first.remove_prefix(3);
  if (first.empty()) first = lines.word();
  if (first == "BINARY") throw InputError("binary OFF is not read. Save it as text");
  if (first.empty() || first.starts_with('#')) {
    next_off_line(lines);
    first = lines.word();
  }
  const int vertices = off_integer(first, lines.line_number(), 0, kMaxMeshElements);
  const int faces = integer(0, kMaxMeshElements);
  Mesh mesh;
  for (int i = 0; i < vertices; ++i) {
    next_off_line(lines);
    Double3& point = mesh.vertices.emplace_back();
    for (int axis = 0; axis < 3; ++axis) point[axis] = mesh_number(lines.word(), lines.line_number());
  }
  for (int i = 0; i < faces; ++i) {
    next_off_line(lines);
    std::vector<int> corners(integer(1, kMaxPolygonCorners));
    for (int& corner : corners) corner = integer(0, vertices - 1);
    mesh.add_polygon(std::move(corners));
  }
  while (lines.next_line()) {
    if (!lines.word().starts_with('#'))
      throw InputError(
          fmt::format("line {}: it goes on past the {} faces that it declares", lines.line_number(), faces));
  }
  return mesh;
}

}  // namespace dynascope
