#include "sim/base/mesh_topology.h"

#include "kernels/graph/components.h"
#include "sim/base/parallel.h"

namespace dynascope {

std::vector<int> connected_pieces(const Mesh& mesh) {
  std::vector<int> parents = parallel_map(std::ssize(mesh.vertices), [](Index i) { return static_cast<int>(i); });
  const graph::UnionFind sets{parents.data()};
  parallel_for(std::ssize(mesh.triangles), [&](Index i) {
    sets.unite(mesh.triangles[i][0], mesh.triangles[i][1]);
    sets.unite(mesh.triangles[i][0], mesh.triangles[i][2]);
  });
  std::vector<int> pieces =
      parallel_map(std::ssize(mesh.triangles), [&](Index i) { return sets.find(mesh.triangles[i][0]); });
  std::vector<int>& numbers = parents;
  std::ranges::fill(numbers, -1);
  for (int count = 0; int& piece : pieces) {
    if (numbers[piece] < 0) numbers[piece] = count++;
    piece = numbers[piece];
  }
  return pieces;
}

MeshSides::MeshSides(const Mesh& mesh) : mesh_(mesh), opposite_(large_vector(3 * mesh.triangles.size(), kNone)) {
  const std::vector<int> firsts = first_equals(count(), [&](Index side) {
    const auto [one, other] = ends(side);
    return std::array{static_cast<std::uint64_t>(one) << 32U | static_cast<std::uint64_t>(other)};
  });
  parallel_for(count(), [&](Index side) {
    int& of_first = opposite_[firsts[side]];
    if (firsts[side] != side && atomic_replace(of_first, kNone, static_cast<int>(side)) != kNone)
      atomic_write(of_first, kSeveral);
  });
  parallel_for(count(), [&](Index side) {
    if (firsts[side] != side) opposite_[side] = opposite_[firsts[side]] == kSeveral ? kSeveral : firsts[side];
  });
}

}  // namespace dynascope
