// Converts a mesh and a mask into solid cells and cut links. Buffers are kept between calls, for moving bodies.
#pragma once

#include <span>
#include <vector>

#include "kernels/mesh/voxel_kernels.h"

namespace dynascope::mesh {

// The meshes of some bodies, each in its own frame, in cells. No two bodies share a vertex.
struct Shape {
  std::vector<Double3> vertices;
  std::vector<Int3> triangles;
  std::vector<std::uint16_t> bodies;  // of each triangle
  std::vector<int> depths;  // of each triangle, the number of closed shells that enclose it; empty if all are 0
  bool is_closed = false;

  // Adds another's triangles, with its bodies numbered from `first_body`.
  void append(const Shape& other, int first_body);
};

// Cells that are solid whatever the mesh does: those where `values` is not zero. All lie from `low` to `high`.
struct SolidMask {
  const float* values = nullptr;
  Int3 low;
  Int3 high;
};

class Voxeliser {
 public:
  // Which side of a shape is solid.
  enum class Solid : std::uint8_t { Inside, Outside };

  Voxeliser(Executor& executor, const VoxelGrid& grid, Solid solid = Solid::Inside);

  void set_shape(const Shape& shape);
  // `poses` map each body into the grid's coordinates.
  void voxelise(std::span<const Pose> poses, const SolidMask& mask);

  [[nodiscard]] bool has_shape() const { return triangles_.size() > 0; }
  [[nodiscard]] const Voxels& voxels() const { return voxels_; }
  [[nodiscard]] const Collection<Crossing>& crossings() const { return crossings_; }
  [[nodiscard]] Index solid_cells() const { return solid_cells_; }

 private:
  using Bounds = SnapVertices::Result;

  Bounds snap_vertices(std::span<const Pose> poses);
  void make_box(Bounds bounds, const SolidMask& mask);
  // These two use only the first `triangles` triangles.
  void find_crossings(Index triangles);
  void seed_flood_fill(Index triangles, Bounds bounds);
  void flood_fill(Bounds bounds);

  Executor& executor_;
  VoxelGrid grid_;
  bool is_inverted_;
  Collector collector_;
  Buffer<Double3> vertices_;
  Buffer<Int3> triangles_;  // the deepest first
  std::vector<Index> depth_ends_;
  bool is_closed_ = false;
  Buffer<std::uint16_t> bodies_;
  Buffer<int> vertex_bodies_;
  Buffer<Pose> poses_;
  Buffer<Int3> snapped_;
  SnapVertices placed_{};
  Collection<TriangleTile> tiles_;
  Collection<Crossing> crossings_;
  Buffer<int> found_;
  Collection<std::uint32_t> words_;
  Voxels voxels_;
  Index solid_cells_ = 0;
};

}  // namespace dynascope::mesh
