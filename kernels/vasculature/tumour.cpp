#include "kernels/vasculature/tumour_kernels.h"

namespace dynascope::vasculature {

void seed_tumour(Tissue& tissue, Float3 centre, float radius) {
  // A blurred ball of radius r has the volume 4/3 pi (r³ + blur r).
  const float blur = kPi * kPi * kInterfaceWidth * kInterfaceWidth * tissue.grid.spacing * tissue.grid.spacing;
  float r = radius;
  for (int i = 0; i < 20; ++i) r -= (r * r * r + blur * r - radius * radius * radius) / (3 * r * r + blur);
  for_each_cell(tissue.executor, tissue.grid.cells, SeedTumour{tissue.grid, centre, r, tissue.tumour.data()});
}

void grow_tumour(Tissue& tissue, const GrowthParameters& params, float days) {
  constexpr float kDrainageLength = 100;  // µm
  constexpr int kCycles = 2;
  constexpr float kMaxDisplacement = 8;  // cells
  // Growth beyond this volume fraction at the end of a step, as in a full tissue, is discarded.
  constexpr float kMaxFraction = 1.05F;
  Executor& executor = tissue.executor;
  const Grid grid = tissue.grid;
  float* tumour = tissue.tumour.data();
  float* necrotic = tissue.necrotic.data();
  const auto squared = [](float x) { return x * x; };
  const Metabolism metabolism{params,
                              days,
                              std::max(params.division * days * squared(params.depth / grid.spacing), 1e-12F),
                              tissue.oxygen.data(),
                              tissue.pressure.data(),
                              tumour,
                              necrotic};
  for_each(executor, tissue.size(),
           AssemblePressure{metabolism, squared(grid.spacing / kDrainageLength), tissue.solver.sinks(),
                            tissue.solver.sources()});
  for (int i = 0; i < kCycles; ++i) tissue.solver.cycle(tissue.pressure.data(), -FLT_MAX);
  for_each(executor, tissue.size(), ApplyTurnover{metabolism});

  const float wanted =
      reduce_cells(executor, grid.cells, FindMaxDisplacement{grid, tumour, tissue.pressure.data()}).value;
  const float move = std::min(wanted, kMaxDisplacement);
  // Below half of this, the tumour's diffuse edge would grow faster than it is sharpened, and run ahead.
  const float sharpening_speed = std::max(move, 8 * kInterfaceWidth * params.division * days);
  // An even number of substeps leaves the result in the original buffers.
  const int parts = 2 * static_cast<int>(std::ceil((5 * sharpening_speed + 4 * move) / 2));
  auto* sharpening = reinterpret_cast<Float3*>(tissue.scratch(0));
  float* next_tumour = tissue.scratch(3);
  float* next_necrotic = tissue.scratch(4);
  for (int i = 0; i < parts; ++i) {
    const float part = 1 / static_cast<float>(parts);
    for_each_cell(executor, grid.cells, FindSharpeningFlux{grid, tumour, sharpening});
    for_each_cell(executor, grid.cells,
                  AdvectTumour{grid, tumour, necrotic, tissue.pressure.data(), sharpening,
                               wanted > move ? part * move / wanted : part, sharpening_speed * part,
                               i + 1 < parts ? FLT_MAX : kMaxFraction, next_tumour, next_necrotic});
    std::swap(tumour, next_tumour);
    std::swap(necrotic, next_necrotic);
  }
}

}  // namespace dynascope::vasculature
