// The kernels of a tumour's growth. Lengths are in cells.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/vasculature/chemistry_kernels.h"
#include "kernels/vasculature/tumour.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

// Smaller volume fractions are set to zero.
constexpr float kMinFraction = 1e-7F;

struct SeedTumour {
  Grid grid;
  Float3 centre;
  float radius;
  float* tumour;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const float beyond = (length(grid.centre(p) - centre) - radius) / (kInterfaceWidth * grid.spacing);
    const float share = 1 / (1 + elementary::exp(min(beyond, 30.0F)));
    if (share > kMinFraction) tumour[i] = max(tumour[i], share);
  }
};

struct Turnover {
  float born;
  float died;
  float cleared;
};

struct Metabolism {
  GrowthParameters params;
  float days;
  float stalling_pressure;
  const float* oxygen;
  const float* pressure;
  float* tumour;
  float* necrotic;

  // The volume changes over one step, with the division rate multiplied by `inhibition_factor`.
  [[nodiscard]] HOST_DEVICE Turnover at(Index i, float inhibition_factor) const {
    const float division = params.division * inhibition_factor *
                           (params.senses_oxygen ? 1 - hill_inhibition(oxygen[i], params.hypoxia) : 1);
    const float starved = params.senses_oxygen ? hill_inhibition(oxygen[i], params.anoxia) : 0;
    float death = params.necrosis * starved;
    for (const DrugEffect& drug : params.killers)
      death += drug.strength * drug.levels[i] / (drug.levels[i] + drug.half_effect);
    const float net = (division - death) * days;
    const float lived =
        clamp(tumour[i] - necrotic[i], 0.0F, 1.0F) * days * (fabsf(net) > 1e-6F ? elementary::expm1(net) / net : 1);
    return {lived * division, lived * death, -necrotic[i] * elementary::expm1(-params.clearance * days)};
  }
};

// Assembles the pressure equation. Pressure also inhibits division, a feedback too strong to treat explicitly.
struct AssemblePressure : Metabolism {
  float drainage;  // of the host tissue, which yields by losing fluid
  float* sinks;
  float* sources;

  HOST_DEVICE void operator()(Index i) const {
    const float share = tumour[i];
    const float host = max(1 - share, 0.0F);
    const Turnover free = share > 0 ? at(i, 1) : Turnover{};
    sinks[i] = drainage * (host * host + 1e-3F) + (pressure[i] > 0 ? free.born / stalling_pressure : 0);
    // Within the tumour, the last step's deviation from a volume fraction of 1 is relaxed.
    const float square = min(share, 1.0F) * min(share, 1.0F);
    sources[i] = free.born - free.cleared + 0.5F * (share - 1) * (square * square) * (square * square);
  }
};

struct ApplyTurnover : Metabolism {
  HOST_DEVICE void operator()(Index i) const {
    if (tumour[i] == 0) return;
    const Turnover turnover = at(i, clamp(1 - pressure[i] / stalling_pressure, 0.0F, 1.0F));
    tumour[i] += turnover.born - turnover.cleared;
    necrotic[i] += turnover.died - turnover.cleared;
  }
};

struct FindMaxDisplacement {
  using Result = Largest;
  Grid grid;
  const float* tumour;
  const float* pressure;

  HOST_DEVICE void operator()(Int3 p, Index i, Result& result) const {
    if (tumour[i] == 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      result.merge({fabsf(pressure[i] - pressure[grid.clamped_index(p + unit_step(axis))])});
      result.merge({fabsf(pressure[i] - pressure[grid.clamped_index(p - unit_step(axis))])});
    }
  }
};

// The phase field's sharpening flux: along the inward normal, and largest at a volume fraction of a half.
struct FindSharpeningFlux {
  Grid grid;
  const float* tumour;
  Float3* sharpening;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const float share = min(tumour[i], 1.0F);
    Float3 rise;
    if (share > 0) {
      UNROLL
      for (int axis = 0; axis < 3; ++axis)
        rise[axis] = tumour[grid.clamped_index(p + unit_step(axis))] - tumour[grid.clamped_index(p - unit_step(axis))];
    }
    sharpening[i] = unit_vector(rise) * (share * (1 - share));
  }
};

// Upwind fluxes, each the same from both sides. Necrotic tissue moves with the tumour.
struct AdvectTumour {
  Grid grid;
  const float* tumour;
  const float* necrotic;
  const float* pressure;
  const Float3* sharpening;
  float part;              // of the step's movement
  float sharpening_speed;  // the speed of the sharpening flux
  float max_fraction;
  float* next_tumour;
  float* next_necrotic;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float share = tumour[i];
    float dead = necrotic[i];
    UNROLL
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int side = face % 2 * 2 - 1;
      const Index j = grid.clamped_index(p + unit_step(axis) * side);
      if (j == i || (tumour[i] == 0 && tumour[j] == 0)) continue;
      const float move = (pressure[i] - pressure[j]) * part;
      const float drawn = (sharpening[i][axis] + sharpening[j][axis]) * 0.5F * static_cast<float>(side);
      const float out = move * min(tumour[move > 0 ? i : j], 1.0F) +
                        sharpening_speed * (drawn + kInterfaceWidth * (tumour[i] - tumour[j]));
      const Index donor = out > 0 ? i : j;
      share -= out;
      dead -= out * min(necrotic[donor] / max(tumour[donor], kMinFraction), 1.0F);
    }
    next_tumour[i] = share = share > kMinFraction ? min(share, max_fraction) : 0;
    next_necrotic[i] = dead > kMinFraction ? min(dead, share) : 0;
  }
};

}  // namespace dynascope::vasculature
