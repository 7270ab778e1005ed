// The kernels of a tumour's growth. Lengths are in cells.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/vasculature/chemistry_kernels.h"
#include "kernels/vasculature/tumour.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

// A smaller share is none.
constexpr float kMinShare = 1e-7F;

struct SeedTumour {
  Grid grid;
  Float3 centre;
  float radius;
  float* tumour;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const float beyond = (length(grid.centre(p) - centre) - radius) / (kSurfaceWidth * grid.spacing);
    const float share = 1 / (1 + elementary::exp(min(beyond, 30.0F)));
    if (share > kMinShare) tumour[i] = max(tumour[i], share);
  }
};

struct Turnover {
  float born;
  float died;
  float cleared;
};

struct Metabolism {
  GrowthLaw law;
  float days;
  float stalling_push;
  const float* oxygen;
  const float* drug;
  const float* push;
  float* tumour;
  float* necrotic;

  // Over the step, with this share of the division that oxygen allows.
  [[nodiscard]] HOST_DEVICE Turnover at(Index i, float freedom) const {
    const float division = law.division * freedom * (law.senses_oxygen ? 1 - shortage(oxygen[i], law.hypoxia) : 1);
    const float starved = law.senses_oxygen ? shortage(oxygen[i], law.anoxia) : 0;
    const float death = law.necrosis * starved + law.kill * drug[i] / (drug[i] + law.kill_level);
    const float net = (division - death) * days;
    const float lived =
        clamp(tumour[i] - necrotic[i], 0.0F, 1.0F) * days * (fabsf(net) > 1e-6F ? elementary::expm1(net) / net : 1);
    return {lived * division, lived * death, -necrotic[i] * elementary::expm1(-law.clearance * days)};
  }
};

// The push makes room for what is born, and also slows division. That feedback is too strong to lag by a step.
struct WritePush : Metabolism {
  float drainage;  // of the host, which gives way as it loses fluid
  float* sinks;
  float* sources;

  HOST_DEVICE void operator()(Index i) const {
    const float share = tumour[i];
    const float host = max(1 - share, 0.0F);
    const Turnover free = share > 0 ? at(i, 1) : Turnover{};
    sinks[i] = drainage * (host * host + 1e-3F) + (push[i] > 0 ? free.born / stalling_push : 0);
    // Within the tumour, what the last step left too full or too empty is evened out.
    const float square = min(share, 1.0F) * min(share, 1.0F);
    sources[i] = free.born - free.cleared + 0.5F * (share - 1) * (square * square) * (square * square);
  }
};

struct LiveAndDie : Metabolism {
  HOST_DEVICE void operator()(Index i) const {
    if (tumour[i] == 0) return;
    const Turnover turnover = at(i, clamp(1 - push[i] / stalling_push, 0.0F, 1.0F));
    tumour[i] += turnover.born - turnover.cleared;
    necrotic[i] += turnover.died - turnover.cleared;
  }
};

struct FindLongestMove {
  using Result = Largest;
  Grid grid;
  const float* tumour;
  const float* push;

  HOST_DEVICE void operator()(Int3 p, Index i, Result& result) const {
    if (tumour[i] == 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      result.merge({fabsf(push[i] - push[grid.clamped_index(p + unit_step(axis))])});
      result.merge({fabsf(push[i] - push[grid.clamped_index(p - unit_step(axis))])});
    }
  }
};

// What draws a blurred surface together: towards the tumour, and strongest where half is tumour.
struct FindCohesion {
  Grid grid;
  const float* tumour;
  Float3* cohesion;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const float share = min(tumour[i], 1.0F);
    Float3 rise;
    if (share > 0) {
      UNROLL
      for (int axis = 0; axis < 3; ++axis)
        rise[axis] = tumour[grid.clamped_index(p + unit_step(axis))] - tumour[grid.clamped_index(p - unit_step(axis))];
    }
    cohesion[i] = unit_vector(rise) * (share * (1 - share));
  }
};

// Upwind fluxes, each the same from both sides. The dead move with the tumour that they are part of.
struct MoveTumour {
  Grid grid;
  const float* tumour;
  const float* necrotic;
  const float* push;
  const Float3* cohesion;
  float part;  // of the step's movement
  float pull;  // the cohesion's speed
  float max_share;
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
      const float move = (push[i] - push[j]) * part;
      const float drawn = (cohesion[i][axis] + cohesion[j][axis]) * 0.5F * static_cast<float>(side);
      const float out =
          move * min(tumour[move > 0 ? i : j], 1.0F) + pull * (drawn + kSurfaceWidth * (tumour[i] - tumour[j]));
      const Index donor = out > 0 ? i : j;
      share -= out;
      dead -= out * min(necrotic[donor] / max(tumour[donor], kMinShare), 1.0F);
    }
    next_tumour[i] = share = share > kMinShare ? min(share, max_share) : 0;
    next_necrotic[i] = dead > kMinShare ? min(dead, share) : 0;
  }
};

}  // namespace dynascope::vasculature
