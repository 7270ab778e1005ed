// The coupled form's parameters in the kernels' units, with the parts that are off left out.
#pragma once

#include <optional>

#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/remodelling.h"
#include "kernels/vasculature/sprouting.h"
#include "kernels/vasculature/tumour.h"
#include "sim/base/settings.h"
#include "sim/models/angiogenesis/schedule.h"

namespace dynascope::angiogenesis {

struct Treatment {
  std::string action;
  float half_effect;
  float kill;
  OneCompartmentModel body;
  vasculature::DrugParameters in_tissue;
  Index doses_by_hand;
  double dose;  // mg/kg
};

struct CoupledParameters {
  CoupledParameters(const Settings& settings, const Grid& grid, Double3 origin);

  std::optional<vasculature::BloodParameters> blood;
  std::optional<vasculature::OxygenParameters> oxygen;
  std::optional<vasculature::GrowthParameters> growth;
  std::optional<vasculature::SproutingParameters> sprouting;
  vasculature::GrowthFactorParameters growth_factor;
  vasculature::RemodellingParameters remodelling;
  std::vector<Treatment> treatments;  // one for each drug
  std::vector<vasculature::Pellet>
      pellets;  // CoupledSolver uploads these and the drugs, and sets the kernels' views of them
  std::vector<Dose> schedule;
  double time_step;
};

}  // namespace dynascope::angiogenesis
