// The solver for creeping flow through a sample of voxels.
#pragma once

#include "kernels/core/state.h"
#include "kernels/fluid/pore_kernels.h"

namespace dynascope::fluid {

class PoreLattice {
 public:
  // Slots are numbered in 31 bits.
  static constexpr Index kMaxPores = 110'000'000;

  // `numbers` has, for each voxel, PoreNumbers::kSolid or how many of the `pores` come before it. One layer is 2D.
  PoreLattice(Executor& executor, Int3 cells, bool has_walls, std::span<const int> numbers, Index pores, float force);

  static double bytes_needed(Int3 cells, double pores);

  void advance(Index steps, const Collision& collision);
  void list_state(StateVisitor& visitor);

  // Sums of the velocities times `scale`, which should bring them near 1.
  [[nodiscard]] SumPores::Result sums(float scale) const;
  void write(WritePoreField::Field field, const Subsampling& subsampling, int axis, float scale, float* out) const;
  // Along x, as a share of that with no solid. NaN if it does not converge.
  [[nodiscard]] double diffusivity() const;

 private:
  void step_on_cpu(const Collision& collision);

  Executor& executor_;
  Buffer<int> numbers_;
  PoreNumbers voxels_;
  Pores pores_;
  Buffer<float> values_;
  Buffer<std::uint32_t> swapped_slots_;
};

}  // namespace dynascope::fluid
