// A tumour of living and necrotic tissue. Rates are per day.
//
// Tissue is incompressible, so growth displaces its surroundings and clearance draws them in, by Darcy's law (Greenspan
// 1976). The surface is kept a cell or two thick by a conservative phase field (Mirjalili et al. 2020).
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

struct GrowthParameters {
  float division = 0;
  float depth = 140;   // µm. In well-oxygenated tumour, its own pressure makes division fall by e over this depth.
  float hypoxia = 10;  // the level of oxygen at which division is halved
  float necrosis = 0;
  float anoxia = 2;  // the level at which necrosis is half its maximum
  float clearance = 0;
  bool senses_oxygen = true;  // otherwise oxygen never limits it
  DrugEffects killers;        // their rates add, and each saturates at its strength
};

// Adds a sphere of living tumour.
void seed_tumour(Tissue& tissue, Float3 centre, float radius);
void grow_tumour(Tissue& tissue, const GrowthParameters& params, float days);

}  // namespace dynascope::vasculature
