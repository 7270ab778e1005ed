// A mesh and a drawing, turned into solid cells and crossed links. It keeps its memory, to follow a moving body.
#pragma once

#include <vector>

#include "kernels/fluid/voxel_kernels.h"

namespace dynascope::fluid {

// A mesh about its own centre, in cells.
struct Shape {
  std::vector<Double3> vertices;
  std::vector<Int3> triangles;
  std::vector<std::uint8_t> bodies;  // of each triangle
};

// Cells that are solid whatever the mesh does: those where `values` is not zero. All lie from `low` to `high`.
struct Drawing {
  const float* values = nullptr;
  Int3 low;
  Int3 high;
};

class Obstacle {
 public:
  Obstacle(Executor& executor, const Grid& grid);

  void set_shape(const Shape& shape);
  void voxelise(const Pose& pose, const Drawing& drawing);

  [[nodiscard]] const Voxels& voxels() const { return voxels_; }
  [[nodiscard]] const Collection<Crossing>& crossings() const { return crossings_; }
  [[nodiscard]] Index solid_cells() const { return solid_cells_; }

 private:
  using Bounds = SnapVertices::Result;

  void make_box(Bounds bounds, const Drawing& drawing);
  void find_crossings();
  void spread_air(Bounds bounds);

  Executor& executor_;
  Grid grid_;
  Collector collector_;
  Buffer<Double3> vertices_;
  Buffer<Int3> triangles_;
  Buffer<std::uint8_t> bodies_;
  Buffer<Int3> snapped_;
  Collection<TriangleTile> tiles_;
  Collection<Crossing> crossings_;
  Buffer<int> found_;
  Collection<std::uint32_t> words_;
  Voxels voxels_;
  Index solid_cells_ = 0;
};

}  // namespace dynascope::fluid
