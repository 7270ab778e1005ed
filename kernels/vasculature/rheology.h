// Blood rheology in vessels that are only a few red cells wide. Diameters are in µm.
#pragma once

#include "kernels/core/elementary.h"

namespace dynascope::vasculature {

constexpr float kMaxHaematocrit = 0.85F;

// Relative to plasma, in vivo (Pries et al. 1994). The law is singular at 1.1 µm, so the diameter is clamped at 2 µm.
HOST_DEVICE float relative_viscosity(float diameter, float haematocrit) {
  namespace e = elementary;
  const float w = max(diameter, 2.0F);
  const float layer = w / (w - 1.1F) * (w / (w - 1.1F));
  const float cube = min(w, 100.0F) * min(w, 100.0F) * min(w, 100.0F);
  const float g = 1 / (1 + 1e-11F * (cube * cube) * (cube * cube));
  const float at_045 = 6 * e::exp(-0.085F * w) + 3.2F - 2.44F * e::exp(-0.06F * e::exp(0.645F * e::log(w)));
  const float shape = (0.8F + e::exp(-0.075F * w)) * (g - 1) + g;
  const float c = fabsf(shape) < 1e-6F ? 1e-6F : shape;
  const float growth = e::expm1(c * e::log(1 - min(haematocrit, kMaxHaematocrit))) / e::expm1(c * e::log(0.55F));
  return (1 + (at_045 - 1) * growth * layer) * layer;
}

// The share of a vessel's red cells that go to the branch that takes `flow_share` (Pries and Secomb 2005).
HOST_DEVICE float red_cell_share(float flow_share, float haematocrit, float parent, float branch, float other) {
  const float room = (1 - haematocrit) / parent;
  const float threshold = min(0.964F * room, 0.4F);
  const float x = (flow_share - threshold) / (1 - 2 * threshold);
  if (x <= 1e-6F || x >= 1 - 1e-6F) return x < 0.5F ? 0 : 1;
  const float bias = -13.29F * (branch * branch - other * other) / (branch * branch + other * other) * room;
  return 1 / (1 + elementary::exp(-bias - (1 + 6.98F * room) * elementary::log(x / (1 - x))));
}

}  // namespace dynascope::vasculature
