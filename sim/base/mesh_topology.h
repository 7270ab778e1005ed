// How the triangles of a welded mesh are joined.
#pragma once

#include <utility>

#include "sim/base/mesh.h"

namespace dynascope {

// The index of each triangle's connected component, from 0 in the order of their first triangles.
std::vector<int> connected_pieces(const Mesh& mesh);

// The sides of triangle t are 3t to 3t + 2. The mesh must outlive this.
class MeshSides {
 public:
  static constexpr int kNone = -1;
  static constexpr int kSeveral = -2;

  explicit MeshSides(const Mesh& mesh);

  [[nodiscard]] int count() const { return static_cast<int>(opposite_.size()); }
  // The other side on its edge, or kNone or kSeveral.
  [[nodiscard]] int opposite(Index side) const { return opposite_[side]; }
  // Likewise, that side's triangle.
  [[nodiscard]] int beyond(Index side) const { return opposite(side) < 0 ? opposite(side) : opposite(side) / 3; }
  // The lower vertex is first.
  [[nodiscard]] std::pair<int, int> ends(Index side) const {
    return std::minmax(mesh_.triangles[side / 3][side % 3], mesh_.triangles[side / 3][(side + 1) % 3]);
  }
  // Its triangle's third vertex.
  [[nodiscard]] int apex(Index side) const { return mesh_.triangles[side / 3][(side + 2) % 3]; }

 private:
  const Mesh& mesh_;
  std::vector<int> opposite_;
};

}  // namespace dynascope
