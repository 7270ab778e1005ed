// Converts a mesh and a mask into solid cells and cut links. Buffers are kept between calls, for moving bodies.
#pragma once

#include <vector>

#include "kernels/mesh/voxel_kernels.h"

namespace dynascope::mesh {

// A mesh about its own centre, in cells.
struct Shape {
  std::vector<Double3> vertices;
  std::vector<Int3> triangles;
  std::vector<std::uint8_t> bodies;  // of each triangle
  std::vector<int> depths;  // of each triangle, the number of closed shells that enclose it; empty if all are 0
  bool is_closed = false;
};

// Cells that are solid whatever the mesh does: those where `values` is not zero. All lie from `low` to `high`.
struct SolidMask {
  const float* values = nullptr;
  Int3 low;
  Int3 high;
};

class Voxeliser {
 public:
  Voxeliser(Executor& executor, const VoxelGrid& grid);

  void set_shape(const Shape& shape);
  // `pose` maps the shape into the grid's coordinates.
  void voxelise(const Pose& pose, const SolidMask& mask);

  [[nodiscard]] const Voxels& voxels() const { return voxels_; }
  [[nodiscard]] const Collection<Crossing>& crossings() const { return crossings_; }
  // Incremented by each call of voxelise().
  [[nodiscard]] Index revision() const { return revision_; }
  [[nodiscard]] Index solid_cells() const { return solid_cells_; }

 private:
  using Bounds = SnapVertices::Result;

  void make_box(Bounds bounds, const SolidMask& mask);
  // These two use only the first `triangles` triangles.
  void find_crossings(Index triangles);
  void seed_flood_fill(Index triangles, Bounds bounds);
  void flood_fill(Bounds bounds);

  Executor& executor_;
  VoxelGrid grid_;
  Collector collector_;
  Buffer<Double3> vertices_;
  Buffer<Int3> triangles_;  // the deepest first
  std::vector<Index> depth_ends_;
  bool is_closed_ = false;
  Buffer<std::uint8_t> bodies_;
  Buffer<Int3> snapped_;
  Collection<TriangleTile> tiles_;
  Collection<Crossing> crossings_;
  Buffer<int> found_;
  Collection<std::uint32_t> words_;
  Voxels voxels_;
  Index solid_cells_ = 0;
  Index revision_ = 0;
};

}  // namespace dynascope::mesh
