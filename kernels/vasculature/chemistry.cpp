#include "kernels/linalg/multigrid_kernels.h"
#include "kernels/vasculature/chemistry_kernels.h"

namespace dynascope::vasculature {
namespace {

// A field that is nowhere above this is left as it is.
constexpr float kTrace = 1e-9F;

Equation equation_for(Tissue& tissue, float diffusivity, const WallSums* walls, float scale) {
  return {tissue.tumour.data(),
          tissue.necrotic.data(),
          walls,
          tissue.solver.sinks(),
          tissue.solver.sources(),
          tissue.grid.spacing * tissue.grid.spacing / diffusivity,
          scale};
}

float highest(const Tissue& tissue, const float* levels) {
  return reduce(tissue.executor, tissue.size(), multigrid::MaxNorm{levels}).value;
}

// Calls cycle(), which returns its correction, until that is small.
template <class Cycle>
int iterate(StopCriteria criteria, float scale, Cycle cycle) {
  int cycles = 1;
  while (cycle() > criteria.tolerance * scale && cycles < criteria.max_cycles) ++cycles;
  return cycles;
}

}  // namespace

int Chemistry::solve_oxygen(const OxygenParameters& params, StopCriteria criteria) {
  float* levels = tissue_.oxygen.data();
  const float scale = std::max({params.carried.inlet, params.host_level, 1.0F});
  const Equation equation = equation_for(tissue_, params.carried.diffusivity, tissue_.wall_sums(), scale);
  exchange_.prepare(params.carried);
  return iterate(criteria, scale, [&] {
    exchange_.update(params.carried, scale);
    for_each(tissue_.executor, tissue_.size(), AssembleOxygen{equation, params, levels});
    return tissue_.solver.cycle(levels, 0);
  });
}

int Chemistry::advance_drug(const DrugParameters& params, double seconds, StopCriteria criteria) {
  float* levels = tissue_.drugs.at(params.carried.drug).data();
  const float scale = std::max(params.carried.inlet, highest(tissue_, levels));
  if (scale < kTrace) return 0;
  float* before = tissue_.scratch(4);
  tissue_.executor.copy(before, levels, tissue_.size() * sizeof(float));
  const Equation equation = equation_for(tissue_, params.carried.diffusivity, tissue_.wall_sums(), scale);
  exchange_.prepare(params.carried);
  // The tissue's level is mostly well below the blood's.
  return iterate(criteria, scale / 4, [&] {
    exchange_.update(params.carried, scale);
    for_each(tissue_.executor, tissue_.size(), AssembleDrug{equation, params, before, static_cast<float>(1 / seconds)});
    return tissue_.solver.cycle(levels, 0);
  });
}

int Chemistry::advance_growth_factor(const GrowthFactorParameters& params, double seconds, StopCriteria criteria) {
  // Vessels respond only to concentrations well above this.
  constexpr float kMinScale = 1e-3F;
  float* levels = tissue_.growth_factor.data();
  for_each_cell(tissue_.executor, tissue_.grid.cells,
                AssembleGrowthFactor{equation_for(tissue_, params.diffusivity, nullptr, 0), tissue_.grid, params,
                                     levels, tissue_.oxygen.data(), static_cast<float>(1 / seconds)});
  // The error after a cycle is about a tenth of its correction, and nothing else is iterated with it.
  return iterate(criteria, 10 * std::max(highest(tissue_, levels), kMinScale),
                 [&] { return tissue_.solver.cycle(levels, 0); });
}

}  // namespace dynascope::vasculature
