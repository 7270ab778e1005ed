// The readers in dynascope-import. Each throws InputError, without the file's name.
#pragma once

#include "kernels/core/error.h"
#include "sim/formats/mesh/grouped_mesh.h"

namespace dynascope {

GroupedMesh read_gltf(std::string bytes);
GroupedMesh read_3mf(const std::string& bytes);
GroupedMesh read_step(const std::string& bytes);
GroupedMesh read_legacy_vtk(const std::string& bytes);

// An affine map, by the images of the axes and of the origin.
struct Affine {
  std::array<Double3, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Double3 origin;

  [[nodiscard]] Double3 turned(Double3 v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  Double3 operator()(Double3 p) const { return turned(p) + origin; }
  Affine operator*(const Affine& inner) const {
    return {{turned(inner.axes[0]), turned(inner.axes[1]), turned(inner.axes[2])}, (*this)(inner.origin)};
  }
};

// Adds a placed copy of a mesh, still wound outwards if the placement mirrors it.
void add_instance(GroupedMesh& whole, const std::string& path, const Mesh& mesh, const Affine& placement);

// The paths of a group's members. Those that share a name become "name/1", "name/2" and so on.
std::vector<std::string> member_paths(const std::string& group, std::vector<std::string> names);

}  // namespace dynascope
