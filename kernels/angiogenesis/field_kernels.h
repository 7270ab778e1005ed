// Kernels that initialise or measure the fields. None is part of a time step.
#pragma once

#include "kernels/angiogenesis/continuum_step.h"
#include "kernels/angiogenesis/tumours.h"

namespace dynascope::angiogenesis {

// A product of one table along x and one across.
struct FillProfile {
  const float* along;
  const float* across;  // may be null
  bool is_3d;           // three-dimensional
  float* out;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float value = along[p.x];
    if (across != nullptr) value *= is_3d ? across[p.y] * across[p.z] : across[p.y];
    out[i] = StepCoefficients::flushed(value);
  }
};

struct GrowthFactorSource {
  TumourView tumours;
  const float* plane_profile;

  // Never zero, so that consumption can be expressed as a fraction of it.
  [[nodiscard]] HOST_DEVICE float at(const Grid& grid, Int3 p) const {
    return max(max(plane_profile[p.x], tumours.round_profile(grid.position(p))), 1e-6F);
  }
};

// When tumours move, each point keeps the fraction of its growth factor that has not been consumed.
struct InitialiseGrowthFactor {
  Grid grid;
  GrowthFactorSource before;  // with no profile at the start
  GrowthFactorSource after;
  float* values;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const float left = before.plane_profile == nullptr ? 1 : min(values[i] / before.at(grid, p), 1.0F);
    values[i] = StepCoefficients::flushed(left * after.at(grid, p));
  }
};

struct DensityStatistics {
  ExactSum total;  // sums over the cells
  ExactSum depth;
  ExactSum arrived;
  float max_drift = 0;

  HOST_DEVICE void merge(const DensityStatistics& other) {
    total.merge(other.total);
    depth.merge(other.depth);
    arrived.merge(other.arrived);
    max_drift = max(max_drift, other.max_drift);
  }
};

struct MeasureDensity {
  using Result = DensityStatistics;
  Grid grid;
  Fields fields;
  StepCoefficients scheme;
  float near_edge;

  HOST_DEVICE void operator()(Int3 p, Index i, Result& result) const {
    const Sample here = fields.at(i);
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index next = p[axis] + 1 < grid.cells[axis] ? i + cell_index(grid.cells, unit_step(axis)) : i;
      const Chemistry there{fields.growth_factor[next], fields.fibronectin[next]};
      result.max_drift = max(result.max_drift, fabsf(scheme.drift(here.chemistry, there)));
    }
    if (here.density == 0) return;
    const float x = grid.coordinate(p.x);
    result.total.add(here.density);
    result.depth.add(here.density * x);
    result.arrived.add(here.density * clamp((x - near_edge) / grid.spacing + 0.5F, 0.0F, 1.0F));
  }
};

}  // namespace dynascope::angiogenesis
