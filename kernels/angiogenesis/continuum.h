// The continuum form: endothelial cells as a density.
#pragma once

#include "kernels/angiogenesis/field_kernels.h"
#include "kernels/angiogenesis/tissue.h"

namespace dynascope::angiogenesis {

class Continuum {
 public:
  // The cells start in `clusters` patches across the parent vessel, along y and in 3D along z too.
  Continuum(Tissue& tissue, int clusters);

  [[nodiscard]] DensityStatistics measure(const Coefficients& coefficients) const;
  [[nodiscard]] double stable_step(const Coefficients& coefficients, const DensityStatistics& statistics) const;
  void advance(const Coefficients& coefficients, double time_step, Index steps);
  void list_state(StateVisitor& visitor) const;

  [[nodiscard]] const Buffer<float>& density() const { return density_; }
  // The step that advance() would take next.
  [[nodiscard]] ContinuumStep next_step(const Coefficients& coefficients, double time_step) const;

 private:
  [[nodiscard]] Fields fields() const {
    return {density_.data(), tissue_.growth_factor.data(), tissue_.fibronectin.data()};
  }

  Tissue& tissue_;
  Buffer<float> density_;
  Buffer<float> next_density_;
  Buffer<float> next_growth_factor_;
  Buffer<float> next_fibronectin_;
};

}  // namespace dynascope::angiogenesis
