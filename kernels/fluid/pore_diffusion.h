// Steady diffusion through the pores, from a concentration of 1 at one end to 0 at the other, by finite volumes and
// conjugate gradients.
#pragma once

#include "kernels/fluid/pore_kernels.h"

namespace dynascope::fluid {

struct PoreTotal {
  double value = 0;

  HOST_DEVICE void merge(const PoreTotal& other) { value += other.value; }
};

struct PoreVectors {
  double* residual;
  double* direction;
  double* product;
};

// The residual of a concentration of 0, and its square. An end lies half a voxel from the centres.
struct StartDiffusion {
  using Result = PoreTotal;
  Pores pores;
  PoreVectors vectors;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const bool is_at_inlet =
        (pores.swapped_slots[pores.plane * (direction_along(0, 1) - 1) + i] & Pores::kNegated) != 0;
    vectors.residual[i] = vectors.direction[i] = is_at_inlet ? 2 : 0;
    result.value += is_at_inlet ? 4 : 0;
  }
};

// The Laplacian of the direction, and its product with that.
struct ApplyDiffusion {
  using Result = PoreTotal;
  Pores pores;
  PoreVectors vectors;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const double own = vectors.direction[i];
    double outflow = 0;
    for (int side = 0; side < 2 * pores.dimensions; ++side) {
      const int d = direction_along(side / 2, side % 2 == 0 ? -1 : 1);
      const std::uint32_t slot = pores.swapped_slots[pores.plane * (d - 1) + i];
      if ((slot & Pores::kNegated) != 0) {
        outflow += 2 * own;
      } else if (slot != pores.plane * d + i) {
        outflow += own - vectors.direction[slot - pores.plane * opposite(d)];
      }
    }
    vectors.product[i] = outflow;
    result.value += own * outflow;
  }
};

struct ReduceResidual {
  using Result = PoreTotal;
  PoreVectors vectors;
  double step;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const double residual = vectors.residual[i] -= step * vectors.product[i];
    result.value += residual * residual;
  }
};

struct TurnDirection {
  PoreVectors vectors;
  double kept;

  HOST_DEVICE void operator()(Index i) const {
    vectors.direction[i] = vectors.residual[i] + kept * vectors.direction[i];
  }
};

}  // namespace dynascope::fluid
