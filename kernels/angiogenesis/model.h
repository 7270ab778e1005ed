// The Anderson-Chaplain model (Bull. Math. Biol. 60, 1998), dimensionless: the tissue is the unit square or cube.
//
// Endothelial cells (n) diffuse, and drift up the gradients of the tumour's growth factor (c) and of fibronectin (f).
// The continuum and the hybrid form share one law for crossing a face: exponentially fitted (Scharfetter-Gummel)
// rates, which are never negative, unlike the paper's central ones.
#pragma once

#include "kernels/core/grid.h"

namespace dynascope::angiogenesis {

struct Coefficients {
  float motility = 0.00035F;             // D
  float chemotaxis = 0.38F;              // chi0
  float saturation = 0.6F;               // alpha
  float haptotaxis = 0.34F;              // rho
  float fibronectin_production = 0.05F;  // beta
  float fibronectin_uptake = 0.1F;       // gamma
  float growth_factor_uptake = 0.1F;     // eta
};

// B(a) = a / (exp(a) - 1) for a >= 0, within 3e-6. g = 1 / B is summed at a / 8 and doubled three times by
// g(2x) = g(x) (1 + x g(x) / 2): it needs no exp, whose last bit differs between processors.
HOST_DEVICE float bernoulli(float a) {
  const float x = min(a, 40.0F) * 0.125F;
  float g = fmaf(x, 1.0F / 620, 1.0F / 120);
  g = fmaf(g, x, 1.0F / 24);
  g = fmaf(g, x, 1.0F / 6);
  g = fmaf(g, x, 0.5F);
  g = fmaf(g, x, 1.0F);
  g *= fmaf(0.5F * x, g, 1.0F);
  g *= fmaf(x, g, 1.0F);
  g *= fmaf(2 * x, g, 1.0F);
  return reciprocal(g);
}

struct Chemistry {
  float growth_factor;
  float fibronectin;
};

// The coefficients, combined with a grid spacing and a time step.
struct StepCoefficients {
  float chemotaxis;       // chi0 / D
  float half_saturation;  // alpha / 2
  float haptotaxis;       // rho / D
  float diffusion;        // k D / h^2
  float step;             // k
  float production;
  float fibronectin_uptake;
  float longest_exposure;  // 1 / gamma: beyond it an explicit step would overshoot beta / gamma
  float growth_factor_uptake;

  StepCoefficients(const Coefficients& c, float spacing, float time_step)
      : chemotaxis(c.chemotaxis / c.motility),
        half_saturation(0.5F * c.saturation),
        haptotaxis(c.haptotaxis / c.motility),
        diffusion(time_step * c.motility / (spacing * spacing)),
        step(time_step),
        production(c.fibronectin_production),
        fibronectin_uptake(c.fibronectin_uptake),
        longest_exposure(1 / max(c.fibronectin_uptake, 1e-9F)),
        growth_factor_uptake(c.growth_factor_uptake) {}

  // The cell Peclet number s from one point to its neighbour.
  [[nodiscard]] HOST_DEVICE float drift(Chemistry from, Chemistry to) const {
    const float sensitivity =
        chemotaxis * reciprocal(fmaf(half_saturation, from.growth_factor + to.growth_factor, 1.0F));
    return fmaf(sensitivity, to.growth_factor - from.growth_factor, haptotaxis * (to.fibronectin - from.fibronectin));
  }

  // The probability of moving to the neighbour in one step: k D / h^2 B(-s).
  [[nodiscard]] HOST_DEVICE float move_probability(Chemistry from, Chemistry to) const {
    const float s = drift(from, to);
    return diffusion * (bernoulli(fabsf(s)) + max(s, 0.0F));
  }

  // Each chemical's value after one step at the given cell density.
  [[nodiscard]] HOST_DEVICE float growth_factor_after(float value, float density) const {
    return flushed(fmaf(-(step * growth_factor_uptake) * density, value, value));
  }
  [[nodiscard]] HOST_DEVICE float fibronectin_after(float value, float density) const {
    return flushed(fmaf(min(step * density, longest_exposure), fmaf(-fibronectin_uptake, value, production), value));
  }

  // Subnormal numbers would slow a CPU a hundredfold.
  static HOST_DEVICE float flushed(float value) { return value < 1e-24F ? 0.0F : value; }
};

}  // namespace dynascope::angiogenesis
