#include "sim/models/angiogenesis/living_tissue.h"

#include "kernels/vasculature/survey.h"
#include "sim/models/angiogenesis/coupled.h"

namespace dynascope::angiogenesis {

using namespace vasculature;

LivingTissue::LivingTissue(Executor& executor, const Start& start, const Setup& setup)
    : has_tumour(setup.settings.integer("implants") > 0),
      laws(setup.settings, start.grid),
      network(executor, start.plan),
      tissue(executor, start.grid),
      blood_(network),
      chemistry_(network, tissue),
      sprouting_(network, tissue, setup.seed),
      upkeep_(network, tissue) {
  if (setup.resumes) return;
  for (int i = 0; i < setup.settings.integer("implants"); ++i) {
    const std::string key = numbered_key("implant", i);
    seed_tumour(tissue, place_in(start.grid, setup.settings.vector(key + ".position")),
                setup.settings.single(key + ".radius"));
  }
  // Later steps start near their answers, and the first state has to find its own.
  const Index rounds = std::clamp<Index>(2'000'000 / (network.tubes.count + 1), 8, 80);
  for (Index round = 0; laws.blood && round < rounds && update_flow() > 1e-4F;) ++round;
  if (laws.oxygen) chemistry_.settle_oxygen(*laws.oxygen, {2e-4F, 200});
}

float LivingTissue::update_flow() {
  const float unsettled = blood_.update(*laws.blood);
  const graph::Balance& balance = blood_.balance();
  imbalance = balance.through > 0 ? balance.imbalance / balance.through : 0;
  is_balanced = balance.meets(1e-8) ? 1 : 0;
  return unsettled;
}

void LivingTissue::advance(const Clock& clock) {
  const double seconds = clock.time_step * kSecondsPerDay;
  give_drugs(clock.time(), clock.time_at(clock.step + 1));
  if (laws.growth && has_tumour) grow_tumour(tissue, *laws.growth, static_cast<float>(clock.time_step));
  chemistry_.advance_growth_factor(laws.growth_factor, seconds, {});
  remodel(clock);
  if (laws.blood) update_flow();
  if (laws.oxygen) chemistry_.settle_oxygen(*laws.oxygen, {});
}

void LivingTissue::give_drugs(double from, double to) {
  for (std::size_t drug = 0; drug < kDrugs.size(); ++drug) {
    const Treatment& treatment = laws.treatments.at(drug);
    const Index new_doses = treatment.doses_by_hand - std::exchange(given_by_hand_.at(drug), treatment.doses_by_hand);
    blood_levels.at(drug) +=
        static_cast<double>(std::max<Index>(new_doses, 0)) * treatment.dose / treatment.body.volume;
    DrugLaw law = treatment.in_tissue;
    law.carried.inlet = static_cast<float>(treatment.body.advance(blood_levels.at(drug), laws.schedule, from, to));
    const bool is_there = chemistry_.advance_drug(law, (to - from) * kSecondsPerDay, {}) > 0;
    if (!is_there || law.carried.solute != Cytotoxic) continue;
    const TissueSurvey survey = survey_tissue(tissue, 0);
    if (survey.living.units > 0) exposure += survey.drug_in_living.value() / survey.living.value() * (to - from) * 24;
  }
}

void LivingTissue::remodel(const Clock& clock) {
  const auto days = static_cast<float>(clock.time_step);
  if (laws.blood) upkeep_.age(laws.upkeep, days);
  const auto now = static_cast<float>(clock.time_at(clock.step + 1));
  const bool has_grown = laws.sprouting && sprouting_.advance(*laws.sprouting, clock.step, now, days);
  const bool has_lost = laws.blood && laws.upkeep.regresses && upkeep_.clear_away();
  if (has_grown || has_lost) network.relink();
}

void LivingTissue::list_state(StateVisitor& visitor) {
  for (std::size_t drug = 0; drug < kDrugs.size(); ++drug) {
    visitor.value(std::string(kDrugs.at(drug)) + "_in_blood", blood_levels.at(drug));
    visitor.value(std::string(kDrugs.at(drug)) + "_by_hand", given_by_hand_.at(drug));
  }
  visitor.value("exposure", exposure);
  visitor.value("imbalance", imbalance);
  visitor.value("is_balanced", is_balanced);
  network.list_state(visitor);
  tissue.list_state(visitor);
}

}  // namespace dynascope::angiogenesis
