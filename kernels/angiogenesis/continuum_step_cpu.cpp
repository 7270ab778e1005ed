#include <vector>

#include "kernels/angiogenesis/continuum_step.h"
#include "kernels/core/launch.h"
#include "kernels/core/vectorised.h"

namespace dynascope::angiogenesis {
namespace {

// A thread takes a band of rows through all planes. Each flux is computed once and reused for the next cell.
class Band {
 public:
  static constexpr int kRows = 16;

  Band(const ContinuumStep& step, int first_row)
      : step_(step),
        width_(step.cells.x),
        first_(first_row),
        past_(min(first_row + kRows, step.cells.y)),
        fluxes_(static_cast<std::size_t>(width_ + 1) * (kRows + 4), 0.0F) {}

  void run() {
    const Int3 cells = step_.cells;
    const Index plane = Index{cells.x} * cells.y;
    float* along = buffer(0);  // along[x] enters cell x; both ends are walls and stay 0
    float* front = buffer(1);
    float* back = buffer(2);
    float* above = buffer(3);
    float* below[kRows];
    for (int r = 0; r < kRows; ++r) below[r] = buffer(4 + r);

    for (int z = 0; z < cells.z; ++z) {
      const Index top = cell_index(cells, {0, first_, z});
      between(first_ > 0 ? top - width_ : top, top, width_, front);
      for (int y = first_; y < past_; ++y) {
        const Index row = cell_index(cells, {0, y, z});
        between(row, row + 1, width_ - 1, along + 1);
        between(row, y + 1 < cells.y ? row + width_ : row, width_, back);
        between(row, z + 1 < cells.z ? row + plane : row, width_, above);
        update(row, along, front, back, below[y - first_], above);
        std::swap(front, back);
        std::swap(below[y - first_], above);
      }
    }
  }

 private:
  float* buffer(int which) { return fluxes_.data() + Index{which} * (width_ + 1); }

  void between(Index low, Index high, int count, float* out) const {
    if (low == high) {
      std::fill_n(out, count, 0.0F);
      return;
    }
    const ContinuumStep step = step_;  // a local copy cannot alias the arrays
#pragma GCC ivdep
    for (int x = 0; x < count; ++x) out[x] = step.flux(step.from.at(low + x), step.from.at(high + x));
  }

  void update(Index row, const float* along, const float* front, const float* back, const float* below,
              const float* above) const {
    const ContinuumStep step = step_;
#pragma GCC ivdep
    for (int x = 0; x < step.cells.x; ++x) {
      const Float3 gain{along[x] - along[x + 1], front[x] - back[x], below[x] - above[x]};
      step.to.set(row + x, step.updated(step.from.at(row + x), gain));
    }
  }

  const ContinuumStep& step_;
  int width_;
  int first_;
  int past_;
  std::vector<float> fluxes_;
};

}  // namespace

void continuum_step_cpu(Executor& executor, const ContinuumStep& step) {
#pragma omp parallel for num_threads(executor.threads()) if (cell_count(step.cells) >= kParallelFrom)
  for (int row = 0; row < step.cells.y; row += Band::kRows) {
    run_vectorised([&](auto /*lanes*/) { Band(step, row).run(); });
  }
}

}  // namespace dynascope::angiogenesis
