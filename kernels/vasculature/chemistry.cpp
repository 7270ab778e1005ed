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
  return reduce(tissue.executor, tissue.size(), multigrid::LargestSize{levels}).value;
}

// Calls cycle(), which returns its correction, until that is small.
template <class Cycle>
int iterate(RenderQuality effort, float scale, Cycle cycle) {
  int cycles = 1;
  while (cycle() > effort.tolerance * scale && cycles < effort.max_cycles) ++cycles;
  return cycles;
}

}  // namespace

int Chemistry::settle_oxygen(const OxygenLaw& law, RenderQuality effort) {
  float* levels = tissue_.solutes[Oxygen].data();
  const float scale = std::max({law.carried.inlet, law.host_level, 1.0F});
  const Equation equation = equation_for(tissue_, law.carried.diffusivity, tissue_.wall_sums(), scale);
  exchange_.prepare(law.carried);
  return iterate(effort, scale, [&] {
    exchange_.update(law.carried, scale);
    for_each(tissue_.executor, tissue_.size(), WriteOxygen{equation, law, levels});
    return tissue_.solver.cycle(levels, 0);
  });
}

int Chemistry::advance_drug(const DrugLaw& law, double seconds, RenderQuality effort) {
  float* levels = tissue_.solutes.at(law.carried.solute).data();
  const float scale = std::max(law.carried.inlet, highest(tissue_, levels));
  if (scale < kTrace) return 0;
  float* before = tissue_.spare(4);
  tissue_.executor.copy(before, levels, tissue_.size() * sizeof(float));
  const Equation equation = equation_for(tissue_, law.carried.diffusivity, tissue_.wall_sums(), scale);
  exchange_.prepare(law.carried);
  // The tissue's level is mostly well below the blood's.
  return iterate(effort, scale / 4, [&] {
    exchange_.update(law.carried, scale);
    for_each(tissue_.executor, tissue_.size(), WriteDrug{equation, law, before, static_cast<float>(1 / seconds)});
    return tissue_.solver.cycle(levels, 0);
  });
}

int Chemistry::advance_growth_factor(const GrowthFactorLaw& law, double seconds, RenderQuality effort) {
  // Vessels answer to levels well above this.
  constexpr float kMinScale = 1e-3F;
  float* levels = tissue_.growth_factor.data();
  for_each_cell(tissue_.executor, tissue_.grid.cells,
                WriteGrowthFactor{equation_for(tissue_, law.diffusivity, nullptr, 0), tissue_.grid, law, levels,
                                  tissue_.solutes[Oxygen].data(), tissue_.solutes[Antiangiogenic].data(),
                                  static_cast<float>(1 / seconds)});
  // The error after a cycle is about a tenth of its correction, and nothing else is iterated with it.
  return iterate(effort, 10 * std::max(highest(tissue_, levels), kMinScale),
                 [&] { return tissue_.solver.cycle(levels, 0); });
}

}  // namespace dynascope::vasculature
