// A solute that the blood carries and gives up through the walls. Blood crosses the tissue in seconds, so this is
// steady.
#pragma once

#include "kernels/graph/downstream.h"
#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct SoluteLaw {
  Solute solute = Oxygen;
  float diffusivity = 2000;  // in the tissue, µm²/s
  float permeability = 600;  // µm/s
  float inlet = 0;           // its level in the blood that enters
  float bound = 0;           // what saturated red cells hold, as the level that the same amount has when dissolved
  float half_saturation = 38;
  bool is_carried = true;  // otherwise every vessel has the inlet's level

  // In a volume of blood. Haemoglobin follows Hill's curve, with the exponent 3.
  [[nodiscard]] HOST_DEVICE double content(double level, double haematocrit) const {
    const double cube = level * level * level;
    return level + haematocrit * bound * cube / (cube + half_cube());
  }
  // The content's mean slope between two levels.
  [[nodiscard]] HOST_DEVICE float capacity(float a, float b, float haematocrit) const {
    const float k = half_cube();
    return 1 + haematocrit * bound * (k / (a * a * a + k)) * ((a * a + a * b + b * b) / (b * b * b + k));
  }
  // The inverse of content(), by Newton's method from a guess, within a bracket that closes.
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

struct Passage {
  double entering;  // contents
  double leaving;
  float points;       // of the wall, as far as it is in the tissue
  float conductance;  // likewise
  float outside;      // the tissue's level there
  float effective;    // the conductance from the level at which the blood enters
  float inside;       // that level
};

class Exchange {
 public:
  Exchange(Network& network, Tissue& tissue);

  // Takes up the vessels as they are now.
  void prepare(const SoluteLaw& law);
  // Follows the blood past the tissue's present levels, and fills Tissue::wall_sums: conductances as shares of the
  // diffusivity times a cell's side, and supplies likewise, as shares of `scale`.
  void update(const SoluteLaw& law, float scale);
  // What entered the network less what left it, per second, at the last update.
  [[nodiscard]] double given_up() const;

 private:
  Network& network_;
  Tissue& tissue_;
  graph::Downstream downstream_;
  Growing<Passage> passages_;
};

}  // namespace dynascope::vasculature
