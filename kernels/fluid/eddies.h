// The memory and the step of the eddy viscosity (see eddy_kernels.h). It needs a lattice of moments.
#pragma once

#include "kernels/fluid/eddy_kernels.h"
#include "kernels/fluid/walls.h"

namespace dynascope::fluid {

class Eddies {
 public:
  static constexpr int kReach = 2;
  static constexpr double kBytesPerCell = sizeof(float) + 2 * sizeof(EddyCell);

  Eddies(Executor& executor, const LatticeGrid& grid, const StoredCells& stored, Turbulence turbulence,
         EddyModel model);

  void set_model(EddyModel model) { model_ = model; }
  // For a time step `factor` times as long.
  void scale(float factor);
  // These two read the flow kReach layers into the halo.
  void step(const FlowView& flow, const Walls& walls);
  void follow_walls(const FlowView& flow, const Walls& walls) { update(flow, walls, false); }
  void share_halo();
  void list_state(StateVisitor& visitor) const;

  [[nodiscard]] Turbulence turbulence() const {
    return cells() != nullptr ? Turbulence::WallModel : Turbulence::Vreman;
  }
  [[nodiscard]] float* times() const { return times_.data(); }
  // Null for Vreman's model alone.
  [[nodiscard]] EddyCell* cells() const { return cells_.data(); }

 private:
  void update(const FlowView& flow, const Walls& walls, bool steps);

  Executor& executor_;
  LatticeGrid grid_;
  const StoredCells& stored_;
  Slab own_;
  Halo halo_;
  EddyModel model_;
  Buffer<float> times_;
  Buffer<EddyCell> cells_;
  Buffer<EddyCell> next_cells_;
  Buffer<WallLaw::Line> law_;
};

}  // namespace dynascope::fluid
