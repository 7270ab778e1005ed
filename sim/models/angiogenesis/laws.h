// The coupled form's parameters in the kernels' units, with the parts that are off left out.
#pragma once

#include <optional>

#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/sprouting.h"
#include "kernels/vasculature/tumour.h"
#include "kernels/vasculature/upkeep.h"
#include "sim/base/parameter.h"
#include "sim/models/angiogenesis/schedule.h"

namespace dynascope::angiogenesis {

struct Treatment {
  Body body;
  vasculature::DrugLaw in_tissue;
  Index doses_by_hand;
  double dose;  // mg/kg
};

struct Laws {
  Laws(const Settings& settings, const Grid& grid);

  std::optional<vasculature::BloodLaw> blood;
  std::optional<vasculature::OxygenLaw> oxygen;
  std::optional<vasculature::GrowthLaw> growth;
  std::optional<vasculature::SproutLaw> sprouting;
  vasculature::GrowthFactorLaw growth_factor;
  vasculature::UpkeepLaw upkeep;
  std::array<Treatment, kDrugs.size()> treatments;
  std::vector<Dose> schedule;
  double time_step;
};

}  // namespace dynascope::angiogenesis
