#include "sim/models/angiogenesis/coupled_solver.h"

#include "kernels/vasculature/statistics.h"
#include "sim/models/angiogenesis/roles.h"

namespace dynascope::angiogenesis {

using namespace vasculature;

namespace {

// No name that a scene chooses can then be that of another part of the state.
std::vector<std::string> drug_entries(const Settings& settings) {
  std::vector<std::string> entries;
  for (const Object& drug : settings.objects_in_use("drug"))
    entries.push_back(drug.is_stock ? drug.name : drug.key("drug"));
  return entries;
}

}  // namespace

CoupledSolver::CoupledSolver(Executor& executor, const InitialCondition& start, const Setup& setup)
    : has_tumour(!setup.settings.objects_in_use("implant").empty()),
      drugs(drug_names(setup.settings)),
      params(setup.settings, start.grid, start.origin),
      network(executor, start.plan),
      tissue(executor, start.grid, drug_entries(setup.settings)),
      blood_levels(tissue.drugs.size()),
      pellets_(executor),
      killers_(executor),
      inhibitors_(executor),
      blood_(network),
      chemistry_(network, tissue),
      sprouting_(network, tissue, setup.seed),
      remodelling_(network, tissue),
      given_by_hand_(tissue.drugs.size()) {
  upload_lists();
  if (setup.resumes) return;
  for (const Object& implant : setup.settings.objects_in_use("implant")) {
    seed_tumour(tissue, place_of(setup.settings, implant, kCentreKeys, start.grid, start.origin),
                setup.settings.single(implant.key("radius")));
  }
  // Later steps start from the previous solution, but the initial state needs iterating to convergence.
  const Index rounds = std::clamp<Index>(2'000'000 / (network.tubes.count + 1), 8, 80);
  for (Index round = 0; params.blood && round < rounds && update_flow() > 1e-4F;) ++round;
  if (params.oxygen) chemistry_.solve_oxygen(*params.oxygen, {2e-4F, 200});
}

void CoupledSolver::set_parameters(CoupledParameters changed) {
  params = std::move(changed);
  upload_lists();
}

void CoupledSolver::upload_lists() {
  // A step that is still running reads the old ones.
  network.executor.wait();
  pellets_.assign(params.pellets);
  params.growth_factor.pellets = {pellets_.data(), static_cast<int>(params.pellets.size())};
  if (params.sprouting) params.sprouting->pellets = params.growth_factor.pellets;
  const auto upload = [&](const char* action, Buffer<DrugEffect>& buffer) {
    std::vector<DrugEffect> effects;
    for (std::size_t i = 0; i < params.treatments.size(); ++i) {
      const Treatment& drug = params.treatments[i];
      if (drug.action == action) effects.push_back({tissue.drugs[i].data(), drug.half_effect, drug.kill});
    }
    buffer.assign(effects);
    return DrugEffects{buffer.data(), static_cast<int>(effects.size())};
  };
  params.growth_factor.inhibitors = upload("antiangiogenic", inhibitors_);
  if (params.growth) params.growth->killers = upload("cytotoxic", killers_);
}

std::vector<float> CoupledSolver::levels_in_vessels(std::size_t drug) {
  SoluteParameters carried = params.treatments.at(drug).in_tissue.carried;
  carried.inlet = static_cast<float>(blood_levels.at(drug));
  return chemistry_.exchange().levels_in_blood(carried);
}

float CoupledSolver::update_flow() {
  const float unsettled = blood_.update(*params.blood);
  const graph::Balance& balance = blood_.balance();
  imbalance = balance.through > 0 ? balance.imbalance / balance.through : 0;
  is_balanced = balance.meets(1e-8) ? 1 : 0;
  return unsettled;
}

void CoupledSolver::advance(const Clock& clock) {
  const double seconds = clock.time_step * kSecondsPerDay;
  give_drugs(clock.time(), clock.time_at(clock.step + 1));
  if (params.growth && has_tumour) grow_tumour(tissue, *params.growth, static_cast<float>(clock.time_step));
  chemistry_.advance_growth_factor(params.growth_factor, seconds, {});
  remodel(clock);
  if (params.blood) update_flow();
  if (params.oxygen) chemistry_.solve_oxygen(*params.oxygen, {});
}

void CoupledSolver::give_drugs(double from, double to) {
  for (std::size_t drug = 0; drug < blood_levels.size(); ++drug) {
    const Treatment& treatment = params.treatments.at(drug);
    const Index new_doses = treatment.doses_by_hand - std::exchange(given_by_hand_.at(drug), treatment.doses_by_hand);
    blood_levels.at(drug) +=
        static_cast<double>(std::max<Index>(new_doses, 0)) * treatment.dose / treatment.body.volume;
    DrugParameters drug_params = treatment.in_tissue;
    drug_params.carried.inlet =
        static_cast<float>(treatment.body.advance(blood_levels.at(drug), params.schedule, from, to));
    const bool is_there = chemistry_.advance_drug(drug_params, (to - from) * kSecondsPerDay, {}) > 0;
    if (!is_there || treatment.action != "cytotoxic") continue;
    const TissueStatistics totals = measure_tissue(tissue, 0, drug_params.carried.drug);
    if (totals.living.units > 0) exposure += totals.drug_in_living.value() / totals.living.value() * (to - from) * 24;
  }
}

void CoupledSolver::remodel(const Clock& clock) {
  const auto days = static_cast<float>(clock.time_step);
  if (params.blood) remodelling_.advance(params.remodelling, days);
  const auto now = static_cast<float>(clock.time_at(clock.step + 1));
  const bool has_grown = params.sprouting && sprouting_.advance(*params.sprouting, clock.step, now, days);
  const bool has_lost = params.blood && params.remodelling.regresses && remodelling_.remove_regressed();
  if (has_grown || has_lost) network.rebuild_topology();
}

void CoupledSolver::list_state(StateVisitor& visitor) {
  for (std::size_t drug = 0; drug < blood_levels.size(); ++drug) {
    visitor.value(tissue.drug_entries[drug] + "_in_blood", blood_levels.at(drug));
    visitor.value(tissue.drug_entries[drug] + "_by_hand", given_by_hand_.at(drug));
  }
  visitor.value("exposure", exposure);
  visitor.value("imbalance", imbalance);
  visitor.value("is_balanced", is_balanced);
  network.list_state(visitor);
  tissue.list_state(visitor);
}

}  // namespace dynascope::angiogenesis
