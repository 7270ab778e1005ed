// One explicit finite-volume step of the continuum form. The tuned loops of both back ends call these formulas.
#pragma once

#include "kernels/angiogenesis/model.h"
#include "kernels/core/executor.h"

namespace dynascope::angiogenesis {

struct Sample {
  float density;
  Chemistry chemistry;
};

struct Fields {
  float* density;
  float* growth_factor;
  float* fibronectin;

  [[nodiscard]] HOST_DEVICE Sample at(Index i) const { return {density[i], {growth_factor[i], fibronectin[i]}}; }
  HOST_DEVICE void set(Index i, Sample sample) const {
    density[i] = sample.density;
    growth_factor[i] = sample.chemistry.growth_factor;
    fibronectin[i] = sample.chemistry.fibronectin;
  }
};

struct ContinuumStep {
  Fields from;
  Fields to;
  Int3 cells;
  StepCoefficients scheme;
  // Caps the outflow through each face in one step, so that the density cannot turn negative. The time step is chosen
  // to stay below this limit.
  float drift_limit;

  // From `low` to `high`, in units of D / h. Between a sample and itself it is 0, which gives no-flux walls.
  [[nodiscard]] HOST_DEVICE float flux(Sample low, Sample high) const {
    const float s = scheme.drift(low.chemistry, high.chemistry);
    const float size = min(fabsf(s), drift_limit);
    return fmaf(bernoulli(size), low.density - high.density, size * (s > 0 ? low.density : -high.density));
  }

  // `gain` is, along each axis, the flux in less the flux out.
  [[nodiscard]] HOST_DEVICE Sample updated(Sample old, Float3 gain) const {
    return {StepCoefficients::flushed(fmaf(scheme.diffusion, gain.x + gain.y + gain.z, old.density)),
            {scheme.growth_factor_after(old.chemistry.growth_factor, old.density),
             scheme.fibronectin_after(old.chemistry.fibronectin, old.density)}};
  }

  // The plain loop.
  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Sample here = from.at(i);
    Float3 gain;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index stride = cell_index(cells, unit_step(axis));
      const float in = p[axis] > 0 ? flux(from.at(i - stride), here) : 0;
      const float out = p[axis] + 1 < cells[axis] ? flux(here, from.at(i + stride)) : 0;
      gain[axis] = in - out;
    }
    to.set(i, updated(here, gain));
  }
};

void continuum_step_cpu(Executor& executor, const ContinuumStep& step);
void continuum_step_cuda(Executor& executor, const ContinuumStep& step);

}  // namespace dynascope::angiogenesis
