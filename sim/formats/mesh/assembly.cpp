#include "sim/formats/mesh/assembly.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {

Mesh Assembly::mesh_of(std::string_view name) const {
  Mesh joined;
  std::vector<std::string> names;
  for (const Part& part : parts) {
    names.push_back(part.name);
    if (name.empty() || ("/" + part.name + "/").find(fmt::format("/{}/", name)) != std::string::npos)
      joined.append(part.mesh);
  }
  if (joined.triangles.empty())
    throw InputError(fmt::format("it has no part {}. {}", quote(name), suggest(name, names)));
  return joined;
}

const std::vector<std::string>& mesh_extensions() {
  static const std::vector<std::string> all = {".stl", ".obj", ".ply"};
  return all;
}

Assembly parse_assembly(std::string_view bytes, const Path& name) {
  return {{{name.stem().string(), parse_mesh(bytes, name)}}};
}

}  // namespace dynascope
