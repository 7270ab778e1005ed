// The block of tissue round the vessels: its grid of cubic cells, and the fields on it.
#pragma once

#include <array>

#include "kernels/core/state.h"
#include "kernels/linalg/multigrid.h"
#include "kernels/vasculature/network.h"

namespace dynascope::vasculature {

// It starts at the origin.
struct Grid {
  Int3 cells;
  float spacing;

  [[nodiscard]] HOST_DEVICE Float3 size() const { return cells.as<float>() * spacing; }
  [[nodiscard]] HOST_DEVICE Float3 centre(Int3 p) const { return (p.as<float>() + Float3{0.5F, 0.5F, 0.5F}) * spacing; }
  // It may lie outside.
  [[nodiscard]] HOST_DEVICE Int3 cell_of(Float3 place) const {
    return Float3{floorf(place.x / spacing), floorf(place.y / spacing), floorf(place.z / spacing)}.as<int>();
  }
  [[nodiscard]] HOST_DEVICE Index nearest(Int3 p) const {
    return cell_index(cells, lower_corner(upper_corner(p, Int3{}), cells - Int3{1, 1, 1}));
  }
  // Calls visit(cell, weight) with trilinear weights, which are level beyond the outer centres.
  template <class Visit>
  HOST_DEVICE void share(Float3 place, Visit visit) const {
    const Int3 low = cell_of(place - centre({}));
    const Float3 t = (place - centre(low)) * (1 / spacing);
    UNROLL
    for (int k = 0; k < 8; ++k) {
      const Int3 corner{k % 2, k / 2 % 2, k / 4};
      const auto weight = [&](int axis) { return corner[axis] == 1 ? t[axis] : 1 - t[axis]; };
      visit(nearest(low + corner), weight(0) * weight(1) * weight(2));
    }
  }
  [[nodiscard]] HOST_DEVICE float sample(const float* values, Float3 place) const {
    float sum = 0;
    share(place, [&](Index cell, float weight) { sum += weight * values[cell]; });
    return sum;
  }
};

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
