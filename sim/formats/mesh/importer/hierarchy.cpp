#include <algorithm>
#include <map>

#include "sim/formats/mesh/importer/readers.h"

namespace dynascope {

void add_instance(GroupedMesh& whole, const std::string& path, const Mesh& mesh, const Affine& placement) {
  const auto first = static_cast<int>(whole.mesh.vertices.size());
  if (whole.mesh.triangles.size() + mesh.triangles.size() > kMaxMeshElements ||
      first + mesh.vertices.size() > 3 * kMaxMeshElements)
    throw InputError("its parts have over the limit of " + std::to_string(kMaxMeshElements) + " triangles");
  whole.start_group(path);
  for (const Double3 p : mesh.vertices) whole.mesh.vertices.push_back(placement(p));
  const bool mirrors = dot(placement.axes[0], cross(placement.axes[1], placement.axes[2])) < 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    if (std::min({a, b, c}) < 0 || std::max({a, b, c}) >= std::ssize(mesh.vertices))
      throw InputError("a triangle names a vertex that is not there; the file is damaged");
    whole.mesh.triangles.push_back({first + a, first + (mirrors ? c : b), first + (mirrors ? b : c)});
  }
}

std::vector<std::string> member_paths(const std::string& group, std::vector<std::string> names) {
  constexpr int kMaxDepth = 200;
  if (std::ranges::count(group, '/') >= kMaxDepth)
    throw InputError("its groups are nested over " + std::to_string(kMaxDepth) + " deep, or one holds itself");
  std::map<std::string, int> totals;
  for (std::string& name : names) {
    std::ranges::replace(name, '/', '_');
    if (name.empty()) name = "part";
    ++totals[name];
  }
  std::map<std::string, int> seen;
  for (std::string& name : names) {
    if (totals[name] > 1) name += "/" + std::to_string(++seen[name]);
    if (!group.empty()) name.insert(0, group + "/");
  }
  return names;
}

}  // namespace dynascope
