// What is inside a mesh. Every simulation asks the same voxeliser.
//
// Shells that cross each other make one solid. A shell that lies wholly within a closed one bounds a cavity, one within
// that a solid again, and so on, whichever way they are wound.
#pragma once

#include "kernels/fluid/obstacle.h"
#include "sim/base/mesh.h"

namespace dynascope {

// The number of each triangle's connected piece, from 0.
std::vector<int> connected_pieces(const Mesh& mesh);

// For the voxeliser: about `centre`, with `scale` cells to a unit. It is all one body.
fluid::Shape shape_of(const Mesh& mesh, Double3 centre, double scale);

// A shape's cells, on the host.
class MeshCells {
 public:
  // Across, for the voxeliser's exact arithmetic.
  static constexpr int kMaxCells = 4096;

  // The shape's origin lies at `place`, where a cell's centre is its number.
  MeshCells(const fluid::Shape& shape, Int3 cells, Double3 place);

  [[nodiscard]] const fluid::Voxels& voxels() const { return obstacle_.voxels(); }

 private:
  Executor executor_{Backend::Cpu};
  fluid::Obstacle obstacle_;
};

}  // namespace dynascope
