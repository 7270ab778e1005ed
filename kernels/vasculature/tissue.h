// The block of tissue round the vessels: its grid of cubic cells, and the fields on it.
#pragma once

#include <string>
#include <vector>

#include "kernels/core/grid.h"
#include "kernels/core/state.h"
#include "kernels/linalg/multigrid.h"
#include "kernels/vasculature/network.h"

namespace dynascope::vasculature {

// The phase field's interface width: outside the tumour its volume fraction falls by e over this many cells. Above a
// half, fractions stay positive.
constexpr float kInterfaceWidth = 0.6F;

// What the vessels in a cell add to its equation, in fixed point.
struct WallSums {
  static constexpr float kUnit = 0x1p36F;
  std::int64_t conductance;
  std::int64_t supply;
};

// One drug's effect on a rate.
struct DrugEffect {
  const float* levels;
  float half_effect;  // a level
  float strength;
};

// In the executor's memory.
struct DrugEffects {
  const DrugEffect* list = nullptr;
  int count = 0;

  [[nodiscard]] HOST_DEVICE const DrugEffect* begin() const { return list; }
  [[nodiscard]] HOST_DEVICE const DrugEffect* end() const { return list + count; }
};

class Tissue {
 public:
  static constexpr int kScratchFields = 5;
  static constexpr double kBytesPerCell =
      4 * (5 + kScratchFields) + multigrid::Multigrid::kBytesPerCell;  // with no drug

  Tissue(Executor& executor, Grid grid, std::vector<std::string> drug_entries = {});

  void list_state(StateVisitor& visitor);
  [[nodiscard]] Index size() const { return cell_count(grid.cells); }
  // Scratch fields, which any call may overwrite. The first four are contiguous, and share their memory with the wall
  // sums.
  [[nodiscard]] float* scratch(int which) const { return scratch_.data() + which * size(); }
  [[nodiscard]] WallSums* wall_sums() const { return reinterpret_cast<WallSums*>(scratch_.data()); }

  Executor& executor;
  const Grid grid;
  const std::vector<std::string> drug_entries;  // their names in the state
  Buffer<float> oxygen;                         // mmHg
  std::vector<Buffer<float>> drugs;             // mg/L
  Buffer<float> growth_factor;                  // 1 in an infinite hypoxic tumour
  Buffer<float> tumour;                         // volume fraction, living and necrotic
  Buffer<float> necrotic;
  Buffer<float> pressure;  // Darcy pressure, scaled so that its drop across a face is a step's displacement in cells
  multigrid::Multigrid solver;

 private:
  Buffer<float> scratch_;
};

}  // namespace dynascope::vasculature
