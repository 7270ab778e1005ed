// Which cells are inside a mesh. Every simulation uses the same voxeliser.
//
// Shells that cross each other make one solid. A shell that lies wholly within a closed one bounds a cavity, one within
// that a solid again, and so on, whichever way they are wound.
#pragma once

#include "kernels/mesh/voxeliser.h"
#include "sim/base/mesh.h"

namespace dynascope {

// The voxeliser's input: relative to `centre`, with `scale` cells to a unit of length, as a single body.
mesh::Shape shape_of(const Mesh& mesh, Double3 centre, double scale);

// A shape voxelised on the CPU.
class MeshCells {
 public:
  // Along any axis. It keeps the voxeliser's integer arithmetic exact.
  static constexpr int kMaxCells = 4096;

  // The shape's origin is placed at `origin`, in cells. The centre of cell (i, j, k) is the point (i, j, k).
  MeshCells(const mesh::Shape& shape, Int3 cells, Double3 origin);

  [[nodiscard]] const mesh::Voxels& voxels() const { return voxeliser_.voxels(); }

 private:
  Executor executor_{Backend::Cpu};
  mesh::Voxeliser voxeliser_;
};

}  // namespace dynascope
