// What each reader of a mesh returns: the triangles in the file's order, and the names of runs of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/mesh.h"

namespace dynascope {

constexpr long kMaxMeshElements = 50'000'000;
constexpr long kMaxPolygonCorners = 4096;

struct GroupedMesh {
  // It runs up to the next one. Several may have one name, and the name may be empty.
  struct Group {
    std::string name;
    std::size_t first_triangle;
  };

  Mesh mesh;
  std::vector<Group> groups;
  std::optional<double> metres;  // in a unit of its coordinates

  // Of the triangles that are added next.
  void start_group(std::string name) {
    if (!groups.empty() && groups.back().first_triangle == mesh.triangles.size()) groups.pop_back();
    groups.push_back({std::move(name), mesh.triangles.size()});
  }
};

}  // namespace dynascope
