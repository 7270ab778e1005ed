#include "kernels/core/launch.h"
#include "kernels/linalg/multigrid_kernels.h"

namespace dynascope::multigrid {

Multigrid::Multigrid(Executor& executor, Int3 cells)
    : executor_(executor),
      sinks_(executor, cell_count(cells)),
      sources_(executor, cell_count(cells)),
      coarse_(executor),
      levels_{{cells, {1, 1, 1}, nullptr, sinks_.data(), sources_.data()}} {
  Index room = 0;
  Int3 coarse = cells;
  do {
    coarse = {ceil_div(coarse.x, 2), ceil_div(coarse.y, 2), ceil_div(coarse.z, 2)};
    Float3 side;
    for (int axis = 0; axis < 3; ++axis)
      side[axis] = static_cast<float>(cells[axis]) / static_cast<float>(coarse[axis]);
    levels_.push_back({coarse, {side.y * side.z / side.x, side.x * side.z / side.y, side.x * side.y / side.z}});
    room += 3 * cell_count(coarse);
  } while (cell_count(coarse) > 1);
  coarse_.reserve_uninitialised(room);
  float* next = coarse_.data();
  for (Level& level : std::span(levels_).subspan(1)) {
    for (float** array : {&level.values, &level.sinks, &level.sources})
      *array = std::exchange(next, next + cell_count(level.cells));
  }
}

void Multigrid::smooth(const Level& level, float lower_bound) {
  constexpr int kSweeps = 2;
  const Int3 pairs{ceil_div(level.cells.x, 2), level.cells.y, level.cells.z};
  for (int half = 0; half < 2 * kSweeps; ++half) for_each_cell(executor_, pairs, Relax{level, half % 2, lower_bound});
}

float Multigrid::cycle(float* values, float lower_bound) {
  levels_[0].values = values;
  const std::size_t last = levels_.size() - 1;
  for (std::size_t k = 0; k < last; ++k) {
    smooth(levels_[k], k == 0 ? lower_bound : -FLT_MAX);
    for_each_cell(executor_, levels_[k + 1].cells, Restrict{levels_[k], levels_[k + 1]});
  }
  for_each_cell(executor_, {1, 1, 1}, Relax{levels_[last], 0, -FLT_MAX});
  for (std::size_t k = last; k-- > 0;) {
    for_each_cell(executor_, levels_[k].cells, Correct{levels_[k], levels_[k + 1]});
    smooth(levels_[k], k == 0 ? lower_bound : -FLT_MAX);
  }
  return reduce(executor_, cell_count(levels_[1].cells), MaxNorm{levels_[1].values}).value;
}

}  // namespace dynascope::multigrid
