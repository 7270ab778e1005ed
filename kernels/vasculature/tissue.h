// The block of tissue round the vessels: its grid of cubic cells, and the fields on it.
#pragma once

#include <array>

#include "kernels/core/grid.h"
#include "kernels/core/state.h"
#include "kernels/linalg/multigrid.h"
#include "kernels/vasculature/network.h"

namespace dynascope::vasculature {

// Over this many cells the tumour's share falls by e, outside its surface. Above a half, shares stay positive.
constexpr float kSurfaceWidth = 0.6F;

// What the vessels in a cell add to its equation, in fixed point.
struct WallSums {
  static constexpr float kUnit = 0x1p36F;
  std::int64_t conductance;
  std::int64_t supply;
};

class Tissue {
 public:
  static constexpr int kSpareFields = 5;
  static constexpr double kBytesPerCell = 4 * (7 + kSpareFields) + multigrid::Multigrid::kBytesPerCell;

  Tissue(Executor& executor, Grid grid);

  void list_state(StateVisitor& visitor);
  [[nodiscard]] Index size() const { return cell_count(grid.cells); }
  // Working room, which any call may overwrite. The first four lie in a row, and are also the wall sums.
  [[nodiscard]] float* spare(int which) const { return spare_.data() + which * size(); }
  [[nodiscard]] WallSums* wall_sums() const { return reinterpret_cast<WallSums*>(spare_.data()); }

  Executor& executor;
  const Grid grid;
  std::array<Buffer<float>, kSolutes> solutes;  // oxygen in mmHg, and the drugs in mg/L
  Buffer<float> growth_factor;                  // 1 in the midst of endless hypoxic tumour
  Buffer<float> tumour;                         // its share of a cell, living or dead
  Buffer<float> necrotic;
  Buffer<float> push;  // its fall across a face is how far tissue moves there in a step, in cells
  multigrid::Multigrid solver;

 private:
  Buffer<float> spare_;
};

}  // namespace dynascope::vasculature
