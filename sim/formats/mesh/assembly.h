// A file's named parts, each a mesh in the file's own coordinates.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/files.h"
#include "sim/base/mesh.h"

namespace dynascope {

struct Part {
  std::string name;  // with those of the groups that hold it, as in "pump/rotor/blade"
  Mesh mesh;
};

struct Assembly {
  std::vector<Part> parts;
  std::optional<double> metres;  // in a unit of its coordinates, if the file or its format says

  // The parts that have this name, or lie in a group that has; with no name, all of them. Throws InputError if there is
  // none. In a file of one part, the names of pieces() count too.
  [[nodiscard]] Mesh mesh_of(std::string_view name) const;
  // Of a file of one part that has 2 to kMaxPieces connected ones: those, as "piece 1" and so on. Otherwise none.
  [[nodiscard]] std::vector<Part> pieces() const;

  static constexpr int kMaxPieces = 100;
};

// In lower case, each with its dot.
const std::vector<std::string>& mesh_extensions();

// The extension of `name` picks the format. Throws InputError.
Assembly parse_assembly(std::string_view bytes, const Path& name);

}  // namespace dynascope
