// Voxelises bodies that move among others that do not. A move costs only the box round the moving ones.
#pragma once

#include "kernels/core/state.h"
#include "kernels/mesh/voxeliser.h"

namespace dynascope::mesh {

// Bodies are numbered through all three shapes.
struct SceneShapes {
  Shape moving;
  Shape fixed;
  Shape vessels;  // all that lies outside them is solid
  bool vessels_move = false;
};

class SceneVoxeliser {
 public:
  SceneVoxeliser(Executor& executor, const VoxelGrid& grid);

  void set_shapes(const SceneShapes& shapes);
  // Makes the next voxelise() take in new poses of the bodies that do not move.
  void invalidate() { is_stale_ |= has_background(); }
  // Returns whether cells outside the moving boxes of this call and the last may have changed.
  bool voxelise(std::span<const Pose> poses, const SolidMask& mask);
  // With a background, the moving box depends on where the bodies have been.
  void list_state(StateVisitor& visitor);

  // Whether there are fixed bodies or vessels. The voxels then cover the whole grid.
  [[nodiscard]] bool has_background() const { return fixed_.has_shape() || vessels_.has_shape(); }
  [[nodiscard]] const Voxels& voxels() const { return has_background() ? united_ : moving_.voxels(); }
  [[nodiscard]] const Voxels& vessel_voxels() const { return vessels_.voxels(); }
  // It holds the mask, and both ends of every link that a moving body cuts. Its words are not for reading.
  [[nodiscard]] const Voxels& moving_box() const { return box_; }
  // All that can touch a cell inside the moving box, or all that can touch one outside it.
  [[nodiscard]] std::vector<const Collection<Crossing>*> crossings(bool in_box) const;
  [[nodiscard]] bool has_crossings() const {
    return moving_.crossings().count + fixed_.crossings().count + vessels_.crossings().count > 0;
  }
  [[nodiscard]] Index solid_cells() const { return has_background() ? solid_cells_ : moving_.solid_cells(); }
  [[nodiscard]] Index cells_outside_vessels() const { return vessels_.solid_cells(); }
  // Incremented by each call of voxelise().
  [[nodiscard]] Index revision() const { return revision_; }

 private:
  void unite(const Voxels& box);
  void find_near_crossings();

  Executor& executor_;
  Int3 cells_;
  Voxeliser moving_;
  Voxeliser fixed_;
  Voxeliser vessels_;
  Collector collector_;
  Collection<Crossing> near_fixed_;
  Collection<Crossing> near_vessels_;
  bool vessels_move_ = false;
  bool is_stale_ = false;
  Buffer<std::uint32_t> words_;
  Voxels united_;
  Voxels box_;
  Index solid_cells_ = 0;
  Index revision_ = 0;
};

}  // namespace dynascope::mesh
