// Oxygen, drugs and the growth factor in the tissue. Rates are per second.
#pragma once

#include "kernels/vasculature/exchange.h"

namespace dynascope::vasculature {

struct OxygenParameters {
  SoluteParameters carried;
  float host_area = 0;  // of the capillaries that are not in the network, per volume of host tissue, in 1/µm
  float host_level = 40;
  float host_uptake = 0;  // mmHg/s
  float tumour_uptake = 0;
  float half_uptake = 1;  // the level at which uptake is halved
};

struct DrugParameters {
  SoluteParameters carried;
  float host_area = 0;
  float loss = 0;
};

struct Pellet {
  Float3 centre;
  float radius = 0;
  float strength = 0;  // as a multiple of the secretion of hypoxic tumour
};

// In the executor's memory.
struct PelletView {
  const Pellet* list = nullptr;
  int count = 0;
};

struct GrowthFactorParameters {
  float diffusivity = 29;
  float decay = 0;
  float hypoxia = 10;         // the oxygen level at which secretion is half its maximum
  bool senses_oxygen = true;  // otherwise all living tumour secretes
  PelletView pellets;
  DrugEffects inhibitors;  // each adds as much decay again at its level of half effect
};

// When an iterative solve stops.
struct StopCriteria {
  float tolerance = 2e-3F;  // of the last correction, as a share of the field's scale
  int max_cycles = 8;
};

class Chemistry {
 public:
  Chemistry(Network& network, Tissue& tissue) : tissue_(tissue), exchange_(network, tissue) {}

  // These return the number of V-cycles taken.
  int solve_oxygen(const OxygenParameters& params, StopCriteria criteria);
  // One backward Euler step.
  int advance_drug(const DrugParameters& params, double seconds, StopCriteria criteria);
  int advance_growth_factor(const GrowthFactorParameters& params, double seconds, StopCriteria criteria);

  [[nodiscard]] Exchange& exchange() { return exchange_; }

 private:
  Tissue& tissue_;
  Exchange exchange_;
};

}  // namespace dynascope::vasculature
