#include "kernels/angiogenesis/continuum.h"

#include <numbers>

#include "kernels/core/launch.h"

namespace dynascope::angiogenesis {

Continuum::Continuum(Tissue& tissue, int clusters)
    : tissue_(tissue),
      density_(tissue.executor, cell_count(tissue.grid.cells)),
      next_density_(tissue.executor, density_.size()),
      next_growth_factor_(tissue.executor, density_.size()),
      next_fibronectin_(tissue.executor, density_.size()) {
  const Buffer<float> along = tissue.tabulate([](double x) { return std::exp(-x * x / 0.001); });
  const Buffer<float> across =
      tissue.tabulate([&](double y) { return std::pow(std::sin(clusters * std::numbers::pi * y), 2); });
  for_each_cell(tissue.executor, tissue.grid.cells,
                FillProfile{along.data(), across.data(), tissue.grid.dimensions() == 3, density_.data()});
  tissue.executor.wait();
}

DensityStatistics Continuum::measure(const Coefficients& coefficients) const {
  const Grid& grid = tissue_.grid;
  return reduce_cells(
      tissue_.executor, grid.cells,
      MeasureDensity{grid, fields(), StepCoefficients(coefficients, grid.spacing, 0), tissue_.tumours.near_edge()});
}

double Continuum::stable_step(const Coefficients& coefficients, const DensityStatistics& statistics) const {
  // A face removes at most k D / h^2 (1 + |s|) of a cell's content. The margin lets gradients steepen until the step is
  // next chosen.
  constexpr double kMargin = 0.8;
  const double h = tissue_.grid.spacing;
  return kMargin * h * h / (2.0 * tissue_.grid.dimensions() * coefficients.motility * (1 + statistics.max_drift));
}

ContinuumStep Continuum::next_step(const Coefficients& coefficients, double time_step) const {
  const Grid& grid = tissue_.grid;
  const StepCoefficients scheme(coefficients, grid.spacing, static_cast<float>(time_step));
  const float drift_limit = 1 / (2 * static_cast<float>(grid.dimensions()) * scheme.diffusion) - 1;
  return {fields(),
          {next_density_.data(), next_growth_factor_.data(), next_fibronectin_.data()},
          grid.cells,
          scheme,
          drift_limit};
}

void Continuum::advance(const Coefficients& coefficients, double time_step, Index steps) {
  Executor& executor = tissue_.executor;
  for (Index i = 0; i < steps; ++i) {
    const ContinuumStep step = next_step(coefficients, time_step);
    if constexpr (kCudaBuilt) {
      if (executor.on_gpu()) continuum_step_cuda(executor, step);
    }
    if (!executor.on_gpu()) continuum_step_cpu(executor, step);
    std::swap(density_, next_density_);
    std::swap(tissue_.growth_factor, next_growth_factor_);
    std::swap(tissue_.fibronectin, next_fibronectin_);
  }
}

void Continuum::list_state(StateVisitor& visitor) const { visitor.array("density", density_.data(), density_.size()); }

}  // namespace dynascope::angiogenesis
