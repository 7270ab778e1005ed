#include "sim/formats/mesh/assembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/core/error.h"
#include "sim/base/mesh_topology.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {
namespace {

using MeshParser = GroupedMesh (*)(std::string_view bytes, const std::string& extension);

template <auto Parse>
GroupedMesh parse_here(std::string_view bytes, const std::string& /*extension*/) {
  return {Parse(bytes)};
}

const std::vector<std::pair<std::string, MeshParser>>& mesh_parsers() {
  static const std::vector<std::pair<std::string, MeshParser>> all = {{".stl", parse_here<parse_grouped_stl>},
                                                                      {".obj", parse_here<parse_grouped_obj>},
                                                                      {".ply", parse_here<parse_ply>},
                                                                      {".off", parse_here<parse_off>},
                                                                      {".dat", parse_here<parse_aerofoil>},
                                                                      {".glb", import_mesh},
                                                                      {".gltf", import_mesh},
                                                                      {".3mf", import_mesh},
                                                                      {".step", import_mesh},
                                                                      {".stp", import_mesh},
                                                                      {".vtk", import_mesh}};
  return all;
}

// Finite, within the limits and with some area, but not yet welded.
GroupedMesh parse_checked(std::string_view bytes, const Path& name) {
  try {
    const std::string extension = extension_of(name);
    const auto parser = std::ranges::find(mesh_parsers(), extension, &std::pair<std::string, MeshParser>::first);
    if (parser == mesh_parsers().end())
      throw InputError(fmt::format("a mesh's name must end in one of {}", fmt::join(mesh_extensions(), " ")));
    GroupedMesh read = parser->second(bytes, extension);
    const Mesh& mesh = read.mesh;
    check_finite(mesh);
    check_triangle_count(mesh.triangles.size());
    if (mesh.area() == 0) {
      throw InputError(
          fmt::format("it has {} points but no faces with any area. It may be truncated, or a point cloud; "
                      "a surface mesh is needed",
                      mesh.vertices.size()));
    }
    return read;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
}

// One part for each name, in the order of their first triangles.
std::vector<Part> parts_of(GroupedMesh read, const std::string& unnamed) {
  if (read.groups.empty() || read.groups[0].first_triangle > 0) read.groups.insert(read.groups.begin(), {"", 0});
  const auto name_of = [&](std::size_t group) {
    const std::string name = plain_text(read.groups[group].name);
    return name.empty() ? unnamed : name;
  };
  std::vector<Part> parts;
  if (read.groups.size() == 1) {
    parts.push_back({name_of(0), std::move(read.mesh)});
    return parts;
  }
  std::map<std::string, std::size_t> places;
  // The group that last took each vertex, and the vertex's number in that group's part.
  std::vector<std::pair<std::size_t, int>> taken(read.mesh.vertices.size(), {read.groups.size(), 0});
  for (std::size_t group = 0; group < read.groups.size(); ++group) {
    const auto [place, is_new] = places.emplace(name_of(group), parts.size());
    if (is_new) parts.push_back({place->first});
    Mesh& mesh = parts[place->second].mesh;
    const std::size_t end =
        group + 1 < read.groups.size() ? read.groups[group + 1].first_triangle : read.mesh.triangles.size();
    for (std::size_t i = read.groups[group].first_triangle; i < end; ++i) {
      for (int& corner : mesh.triangles.emplace_back(read.mesh.triangles[i])) {
        if (taken[corner].first != group) {
          taken[corner] = {group, static_cast<int>(mesh.vertices.size())};
          mesh.vertices.push_back(read.mesh.vertices[corner]);
        }
        corner = taken[corner].second;
      }
    }
  }
  return parts;
}

}  // namespace

Mesh Assembly::mesh_of(std::string_view name) const {
  const std::string wanted = fmt::format("/{}/", name);
  Mesh joined;
  int count = 0;
  for (const Part& part : parts) {
    if (!name.empty() && ("/" + part.name + "/").find(wanted) == std::string::npos) continue;
    joined.append(part.mesh);
    ++count;
  }
  if (count == 0) {
    std::vector<std::string> names(parts.size());
    std::ranges::transform(parts, names.begin(), &Part::name);
    for (Part& piece : pieces()) {
      if (piece.name == name) return std::move(piece.mesh);
      names.push_back(piece.name);
    }
    throw InputError(fmt::format("it has no part {}. {}", quote(name), suggest(name, names)));
  }
  // The parts may be patches of one closed surface.
  if (count > 1) joined.weld();
  return joined;
}

std::vector<Part> Assembly::pieces() const {
  if (parts.size() != 1) return {};
  const Mesh& whole = parts[0].mesh;
  const std::vector<int> numbers = connected_pieces(whole);
  const int count = std::ranges::max(numbers) + 1;
  if (count < 2 || count > kMaxPieces) return {};
  std::vector<Part> found(count);
  std::vector<int> renumbered(whole.vertices.size(), -1);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Mesh& mesh = found[numbers[i]].mesh;
    for (int& corner : mesh.triangles.emplace_back(whole.triangles[i])) {
      if (renumbered[corner] < 0) {
        renumbered[corner] = static_cast<int>(mesh.vertices.size());
        mesh.vertices.push_back(whole.vertices[corner]);
      }
      corner = renumbered[corner];
    }
  }
  for (int number = 0; Part & piece : found) piece.name = fmt::format("piece {}", ++number);
  return found;
}

const std::vector<std::string>& mesh_extensions() {
  static const std::vector<std::string> all = keys_of(mesh_parsers());
  return all;
}

Assembly parse_assembly(std::string_view bytes, const Path& name) {
  GroupedMesh read = parse_checked(bytes, name);
  Assembly assembly{.metres = read.metres};
  assembly.parts = parts_of(std::move(read), name.stem().string());
  for (Part& part : assembly.parts) part.mesh.weld();
  std::erase_if(assembly.parts, [](const Part& part) { return part.mesh.triangles.empty(); });
  return assembly;
}

Mesh parse_mesh(std::string_view bytes, const Path& name) {
  Mesh mesh = parse_checked(bytes, name).mesh;
  mesh.weld();
  return mesh;
}

}  // namespace dynascope
