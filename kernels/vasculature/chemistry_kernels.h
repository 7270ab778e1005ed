// Each of these writes one chemical's equation for the multigrid solver.
#pragma once

#include "kernels/vasculature/chemistry.h"

namespace dynascope::vasculature {

// Falls smoothly from 1 to 0, through a half at `threshold`.
HOST_DEVICE float shortage(float level, float threshold) {
  const float ratio = min(level / threshold, 1e3F);
  return 1 / (1 + (ratio * ratio) * (ratio * ratio));
}

struct Equation {
  const float* tumour;
  const float* necrotic;
  const WallSums* walls;  // or null
  float* sinks;
  float* sources;
  float seconds;  // that diffusion takes over a cell
  float scale;

  // The tumour's share is blurred over a few cells. Capillaries stop at its true surface, or they would feed its
  // depths.
  [[nodiscard]] HOST_DEVICE float host(Index i) const {
    return clamp(0.5F + (0.5F - tumour[i]) * 4 * kSurfaceWidth, 0.0F, 1.0F);
  }
  [[nodiscard]] HOST_DEVICE float living(Index i) const { return clamp(tumour[i] - necrotic[i], 0.0F, 1.0F); }
  // For  d level / dt = supply - rate * level,  apart from diffusion and the network.
  HOST_DEVICE void set(Index i, float rate, float supply) const {
    const WallSums wall = walls != nullptr ? walls[i] : WallSums{};
    sinks[i] = rate * seconds + static_cast<float>(wall.conductance) * (1 / WallSums::kUnit);
    sources[i] = supply * seconds + static_cast<float>(wall.supply) * (1 / WallSums::kUnit) * scale;
  }
};

// Michaelis-Menten uptake, as its tangent at the present level.
struct WriteOxygen {
  Equation equation;
  OxygenLaw law;
  const float* levels;

  HOST_DEVICE void operator()(Index i) const {
    // Keeps the equation regular in tissue that nothing supplies.
    constexpr float kAnchor = 1e-5F;
    const float level = levels[i];
    const float supplied = equation.host(i) * law.host_area * law.carried.permeability;
    const float most = equation.host(i) * law.host_uptake + equation.living(i) * law.tumour_uptake;
    const float bend = most / ((level + law.half_uptake) * (level + law.half_uptake));
    equation.set(i, supplied + bend * law.half_uptake + kAnchor,
                 supplied * law.host_level - bend * level * level + kAnchor * level);
  }
};

struct WriteDrug {
  Equation equation;
  DrugLaw law;
  const float* before;
  float per_step;

  HOST_DEVICE void operator()(Index i) const {
    const float supplied = equation.host(i) * law.host_area * law.carried.permeability;
    equation.set(i, per_step + law.loss + supplied, before[i] * per_step + supplied * law.carried.inlet);
  }
};

struct WriteGrowthFactor {
  Equation equation;
  Grid grid;
  GrowthFactorLaw law;
  const float* before;
  const float* oxygen;
  const float* trap;
  float per_step;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float emitting = equation.living(i) * (law.senses_oxygen ? shortage(oxygen[i], law.hypoxia) : 1);
    if (law.pellet.strength > 0) {
      // One that could fall between the cells' centres is spread over them.
      const float radius = max(law.pellet.radius, grid.spacing);
      const float shrink = law.pellet.radius / radius;
      const float depth = radius - length(grid.centre(p) - law.pellet.centre);
      emitting += law.pellet.strength * shrink * shrink * shrink * clamp(depth / grid.spacing + 0.5F, 0.0F, 1.0F);
    }
    equation.set(i, per_step + law.decay * (1 + trap[i] / law.trap_level), before[i] * per_step + law.decay * emitting);
  }
};

}  // namespace dynascope::vasculature
