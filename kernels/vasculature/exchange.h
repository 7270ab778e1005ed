// Transport of a solute by the blood, and its exchange through the vessel walls. Blood crosses the tissue in seconds,
// so this is quasi-steady.
#pragma once

#include "kernels/graph/topological_sweep.h"
#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct SoluteParameters {
  int drug = kNone;          // in Tissue::drugs; none for oxygen
  float diffusivity = 2000;  // in the tissue, µm²/s
  float permeability = 600;  // µm/s
  float inlet = 0;           // its level in the blood that enters
  float bound = 0;           // the binding capacity of red cells, as an equivalent dissolved level
  float half_saturation = 38;
  bool is_carried = true;  // otherwise every vessel has the inlet's level

  // Dissolved plus bound solute, per volume of blood. Haemoglobin follows Hill's curve, with the exponent 3.
  [[nodiscard]] HOST_DEVICE double content(double level, double haematocrit) const {
    const double cube = level * level * level;
    return level + haematocrit * bound * cube / (cube + half_cube());
  }
  // The content's mean slope between two levels.
  [[nodiscard]] HOST_DEVICE float capacity(float a, float b, float haematocrit) const {
    const float k = half_cube();
    return 1 + haematocrit * bound * (k / (a * a * a + k)) * ((a * a + a * b + b * b) / (b * b * b + k));
  }
  // The inverse of content(), by Newton's method from a guess, safeguarded by bisection.
  [[nodiscard]] HOST_DEVICE float level(double amount, float haematocrit, float guess) const {
    const auto wanted = static_cast<float>(amount);
    if (haematocrit * bound == 0) return wanted;
    float low = 0;
    float high = wanted;
    float x = clamp(guess, low, high);
    for (int i = 0; i < 40; ++i) {
      const float excess = x * capacity(x, 0, haematocrit) - wanted;
      (excess > 0 ? high : low) = x;
      const float step = excess / capacity(x, x, haematocrit);
      if (fabsf(step) < 2e-3F) return max(x - step, 0.0F);
      x = x - step > low && x - step < high ? x - step : (low + high) / 2;
    }
    return x;
  }
  [[nodiscard]] HOST_DEVICE float half_cube() const { return half_saturation * half_saturation * half_saturation; }
};

struct TubeTransport {
  double entering;  // values of SoluteParameters::content
  double leaving;
  float points;       // the total weight of the wall's sample points within the tissue
  float conductance;  // of the part of the wall within the tissue
  float outside;      // the tissue's level there
  float effective;    // the conductance relative to the level of the entering blood
  float inside;       // the level of the entering blood
};

class Exchange {
 public:
  Exchange(Network& network, Tissue& tissue);

  // Recomputes the wall conductances for the current network.
  void prepare(const SoluteParameters& params);
  // Advects the solute at the tissue's current levels, and fills Tissue::wall_sums: conductances in units of
  // diffusivity times grid spacing, and supplies in those units times `scale`.
  void update(const SoluteParameters& params, float scale);
  // A drug's mean level in each tube's blood, with the tissue as it is. It changes no state.
  std::vector<float> levels_in_blood(const SoluteParameters& params);
  // What entered the network less what left it, per second, at the last update.
  [[nodiscard]] double net_wall_flux() const;

 private:
  void advect(const SoluteParameters& params);

  Network& network_;
  Tissue& tissue_;
  graph::TopologicalSweep downstream_;
  Growing<TubeTransport> states_;
};

}  // namespace dynascope::vasculature
