// Red-black relaxation, and the transfers between two levels. A coarse cell covers up to two fine ones each way.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/linalg/multigrid.h"

namespace dynascope::multigrid {

struct Defect {
  float residual;
  float diagonal;
};

// From differences, so that a nearly uniform field loses nothing to rounding.
HOST_DEVICE Defect defect_at(const Level& level, Int3 p, Index i) {
  const float own = level.values[i];
  Defect defect{level.sources[i] - level.sinks[i] * own, level.sinks[i]};
  Index stride = 1;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const bool has_lower = p[axis] > 0;
    const bool has_upper = p[axis] + 1 < level.cells[axis];
    const float lower = level.values[has_lower ? i - stride : i];
    const float upper = level.values[has_upper ? i + stride : i];
    defect.residual += level.coupling[axis] * ((lower - own) + (upper - own));
    defect.diagonal += level.coupling[axis] * ((has_lower ? 1.0F : 0.0F) + (has_upper ? 1.0F : 0.0F));
    stride *= level.cells[axis];
  }
  return defect;
}

// Launched over half as many cells along x.
struct Relax {
  // Over-relaxation smooths better in three dimensions (Yavneh 1996).
  static constexpr float kOverRelaxation = 1.15F;
  Level level;
  int colour;
  float lower_bound;

  HOST_DEVICE void operator()(Int3 p, Index /*pair*/) const {
    p.x = 2 * p.x + (p.y + p.z + colour) % 2;
    if (p.x >= level.cells.x) return;
    const Index i = cell_index(level.cells, p);
    const Defect defect = defect_at(level, p, i);
    const float sink = level.sinks[i];
    const float diagonal = sink + (defect.diagonal - sink) * (1 / kOverRelaxation);
    if (diagonal > 0) level.values[i] = max(level.values[i] + defect.residual / diagonal, lower_bound);
  }
};

struct Restrict {
  // A line sink removes less than the sum of its cells suggests, since the field dips around it: by ln 2 / 2 pi per
  // level.
  static constexpr float kShielding = 0.11F;
  Level fine;
  Level coarse;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float residual = 0;
    float even = FLT_MAX;
    float sinks[8];
    UNROLL
    for (int k = 0; k < 8; ++k) {
      const Int3 child{2 * p.x + k % 2, 2 * p.y + k / 2 % 2, 2 * p.z + k / 4};
      sinks[k] = -1;
      if (!contains(fine.cells, child)) continue;
      const Index j = cell_index(fine.cells, child);
      residual += defect_at(fine, child, j).residual;
      sinks[k] = fine.sinks[j];
      even = min(even, sinks[k]);
    }
    const float shielding = kShielding / max(fine.coupling.x, max(fine.coupling.y, fine.coupling.z));
    float sink = 0;
    UNROLL
    for (const float own : sinks) sink += own < 0 ? 0 : even + (own - even) / (1 + shielding * (own - even));
    coarse.values[i] = 0;
    coarse.sinks[i] = sink;
    coarse.sources[i] = residual;
  }
};

struct Correct {
  Level fine;
  Level coarse;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Int3 own{p.x / 2, p.y / 2, p.z / 2};
    const auto beside = [&](int axis) { return clamp(own[axis] + p[axis] % 2 * 2 - 1, 0, coarse.cells[axis] - 1); };
    const Int3 next{beside(0), beside(1), beside(2)};
    const auto blend = [](float near, float far) { return 0.75F * near + 0.25F * far; };
    const auto row = [&](int y, int z) {
      const float* values = coarse.values + cell_index(coarse.cells, {0, y, z});
      return blend(values[own.x], values[next.x]);
    };
    fine.values[i] +=
        blend(blend(row(own.y, own.z), row(next.y, own.z)), blend(row(own.y, next.z), row(next.y, next.z)));
  }
};

struct MaxNorm {
  using Result = Largest;
  const float* values;

  HOST_DEVICE void operator()(Index i, Result& result) const { result.merge({fabsf(values[i])}); }
};

}  // namespace dynascope::multigrid
