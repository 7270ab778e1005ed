#include "kernels/vasculature/tumour_kernels.h"

namespace dynascope::vasculature {

void seed_tumour(Tissue& tissue, Float3 centre, float radius) {
  // A blurred ball of radius r has the volume 4/3 pi (r³ + blur r).
  const float blur = kPi * kPi * kSurfaceWidth * kSurfaceWidth * tissue.grid.spacing * tissue.grid.spacing;
  float r = radius;
  for (int i = 0; i < 20; ++i) r -= (r * r * r + blur * r - radius * radius * radius) / (3 * r * r + blur);
  for_each_cell(tissue.executor, tissue.grid.cells, SeedTumour{tissue.grid, centre, r, tissue.tumour.data()});
}

void grow_tumour(Tissue& tissue, const GrowthLaw& law, float days) {
  constexpr float kDrainageLength = 100;  // µm
  constexpr int kCycles = 2;
  constexpr float kLongestMove = 8;  // cells
  // What finds no room by the end of a step, as in a tissue that is full, was never born.
  constexpr float kFullest = 1.05F;
  Executor& executor = tissue.executor;
  const Grid grid = tissue.grid;
  float* tumour = tissue.tumour.data();
  float* necrotic = tissue.necrotic.data();
  const auto squared = [](float x) { return x * x; };
  const Metabolism metabolism{law,
                              days,
                              std::max(law.division * days * squared(law.depth / grid.spacing), 1e-12F),
                              tissue.solutes[Oxygen].data(),
                              tissue.solutes[Cytotoxic].data(),
                              tissue.push.data(),
                              tumour,
                              necrotic};
  for_each(
      executor, tissue.size(),
      WritePush{metabolism, squared(grid.spacing / kDrainageLength), tissue.solver.sinks(), tissue.solver.sources()});
  for (int i = 0; i < kCycles; ++i) tissue.solver.cycle(tissue.push.data(), -FLT_MAX);
  for_each(executor, tissue.size(), LiveAndDie{metabolism});

  const float wanted = reduce_cells(executor, grid.cells, FindLongestMove{grid, tumour, tissue.push.data()}).value;
  const float move = std::min(wanted, kLongestMove);
  // Below half of this, the thin edge of the tumour would outgrow the cohesion and run ahead.
  const float pull = std::max(move, 8 * kSurfaceWidth * law.division * days);
  // They come in pairs, so that the last leaves the fields where they belong.
  const int parts = 2 * static_cast<int>(std::ceil((5 * pull + 4 * move) / 2));
  auto* cohesion = reinterpret_cast<Float3*>(tissue.spare(0));
  float* next_tumour = tissue.spare(3);
  float* next_necrotic = tissue.spare(4);
  for (int i = 0; i < parts; ++i) {
    const float part = 1 / static_cast<float>(parts);
    for_each_cell(executor, grid.cells, FindCohesion{grid, tumour, cohesion});
    for_each_cell(
        executor, grid.cells,
        MoveTumour{grid, tumour, necrotic, tissue.push.data(), cohesion, wanted > move ? part * move / wanted : part,
                   pull * part, i + 1 < parts ? FLT_MAX : kFullest, next_tumour, next_necrotic});
    std::swap(tumour, next_tumour);
    std::swap(necrotic, next_necrotic);
  }
}

}  // namespace dynascope::vasculature
