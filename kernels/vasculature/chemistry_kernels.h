// Each kernel assembles one chemical's equation for the multigrid solver.
#pragma once

#include "kernels/vasculature/chemistry.h"

namespace dynascope::vasculature {

// A decreasing Hill function with exponent 4: from 1 to 0, through a half at `threshold`.
HOST_DEVICE float hill_inhibition(float level, float threshold) {
  const float ratio = min(level / threshold, 1e3F);
  return 1 / (1 + (ratio * ratio) * (ratio * ratio));
}

struct Equation {
  const float* tumour;
  const float* necrotic;
  const WallSums* walls;  // or null
  float* sinks;
  float* sources;
  float seconds;  // h^2 / D, in seconds
  float scale;

  // The tumour's volume fraction is smoothed over a few cells. Host capillaries stop at its sharp surface, or they
  // would supply its interior.
  [[nodiscard]] HOST_DEVICE float host(Index i) const {
    return clamp(0.5F + (0.5F - tumour[i]) * 4 * kInterfaceWidth, 0.0F, 1.0F);
  }
  [[nodiscard]] HOST_DEVICE float living(Index i) const { return clamp(tumour[i] - necrotic[i], 0.0F, 1.0F); }
  // For  d level / dt = supply - rate * level,  apart from diffusion and the network.
  HOST_DEVICE void set(Index i, float rate, float supply) const {
    const WallSums wall = walls != nullptr ? walls[i] : WallSums{};
    sinks[i] = rate * seconds + static_cast<float>(wall.conductance) * (1 / WallSums::kUnit);
    sources[i] = supply * seconds + static_cast<float>(wall.supply) * (1 / WallSums::kUnit) * scale;
  }
};

// Michaelis-Menten uptake, linearised at the current level.
struct AssembleOxygen {
  Equation equation;
  OxygenParameters params;
  const float* levels;

  HOST_DEVICE void operator()(Index i) const {
    // Keeps the equation non-singular in tissue with no supply.
    constexpr float kRegularisation = 1e-5F;
    const float level = levels[i];
    const float supplied = equation.host(i) * params.host_area * params.carried.permeability;
    const float most = equation.host(i) * params.host_uptake + equation.living(i) * params.tumour_uptake;
    const float bend = most / ((level + params.half_uptake) * (level + params.half_uptake));
    equation.set(i, supplied + bend * params.half_uptake + kRegularisation,
                 supplied * params.host_level - bend * level * level + kRegularisation * level);
  }
};

struct AssembleDrug {
  Equation equation;
  DrugParameters params;
  const float* before;
  float per_step;

  HOST_DEVICE void operator()(Index i) const {
    const float supplied = equation.host(i) * params.host_area * params.carried.permeability;
    equation.set(i, per_step + params.loss + supplied, before[i] * per_step + supplied * params.carried.inlet);
  }
};

struct AssembleGrowthFactor {
  Equation equation;
  Grid grid;
  GrowthFactorParameters params;
  const float* before;
  const float* oxygen;
  float per_step;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float emitting = equation.living(i) * (params.senses_oxygen ? hill_inhibition(oxygen[i], params.hypoxia) : 1);
    for (int k = 0; k < params.pellets.count; ++k) {
      const Pellet pellet = params.pellets.list[k];
      // A pellet smaller than a cell is spread over the nearest cell centres.
      const float radius = max(pellet.radius, grid.spacing);
      const float shrink = pellet.radius / radius;
      const float depth = radius - length(grid.centre(p) - pellet.centre);
      emitting += pellet.strength * shrink * shrink * shrink * clamp(depth / grid.spacing + 0.5F, 0.0F, 1.0F);
    }
    float inhibition = 1;
    for (const DrugEffect& drug : params.inhibitors) inhibition += drug.levels[i] / drug.half_effect;
    equation.set(i, per_step + params.decay * inhibition, before[i] * per_step + params.decay * emitting);
  }
};

}  // namespace dynascope::vasculature
