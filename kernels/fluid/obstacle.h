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
  std::vector<int> depths;           // how many closed shells are round each; empty if there are none
  bool is_closed = false;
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
  // It changes whenever the cells may have.
  [[nodiscard]] Index revision() const { return revision_; }
  [[nodiscard]] Index solid_cells() const { return solid_cells_; }

 private:
  using Bounds = SnapVertices::Result;

  void make_box(Bounds bounds, const Drawing& drawing);
  // These two take the first so many triangles.
  void find_crossings(Index triangles);
  void admit_air(Index triangles, Bounds bounds);
  void spread_air(Bounds bounds);

  Executor& executor_;
  Grid grid_;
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

}  // namespace dynascope::fluid
