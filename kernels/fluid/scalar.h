// The advected scalar's memory and step.
#pragma once

#include "kernels/comm/halo.h"
#include "kernels/core/capsule.h"
#include "kernels/core/state.h"
#include "kernels/fluid/scalar_kernels.h"

namespace dynascope::fluid {

class Scalar {
 public:
  // Above this diffusivity a step could overshoot.
  static constexpr double kMaxDiffusivity = 0.1;
  static constexpr double kBytesPerCell = 5 * sizeof(float);

  // Starts at 0.
  Scalar(Executor& executor, const LatticeGrid& grid, const ScalarWalls& walls);

  void set_diffusivity(float diffusivity) { diffusivity_ = diffusivity; }
  void paint(std::span<const Capsule> capsules, float value);
  // `eddy_times` are those of Eddies, or null.
  void step(const Voxels& voxels, const float* eddy_times = nullptr);

  void share_halo();
  void list_state(StateVisitor& visitor) const {
    visitor.layers("scalar", Element::Float32, values(), own_, sizeof(float));
  }

  [[nodiscard]] float* values() const { return values_.data(); }
  [[nodiscard]] Float3* velocities() const { return velocities_.data(); }

 private:
  Executor& executor_;
  LatticeGrid grid_;
  Slab own_;
  Halo halo_;
  ScalarWalls walls_;
  float diffusivity_ = 0;
  Buffer<float> values_;
  Buffer<float> next_values_;
  Buffer<Float3> velocities_;
};

}  // namespace dynascope::fluid
