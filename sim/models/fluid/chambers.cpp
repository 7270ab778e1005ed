#include "sim/models/fluid/chambers.h"

#include <algorithm>

namespace dynascope::fluid {

std::vector<int> chambers_of(const LatticeGrid& grid, const Voxels& voxels,
                             const std::vector<std::vector<Int3>>& cells) {
  std::vector<int> chambers(cells.size(), -1);
  std::vector<bool> reached(cell_count(grid.cells));
  std::vector<Int3> front;
  const auto reach = [&](Int3 p) {
    if (voxels.solid(p) || reached[cell_index(grid.cells, p)]) return;
    reached[cell_index(grid.cells, p)] = true;
    front.push_back(p);
  };
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (chambers[i] >= 0) continue;
    std::ranges::for_each(cells[i], reach);
    while (!front.empty()) {
      for (const Int3& p : std::exchange(front, {})) {
        const std::uint32_t cut = voxels.at(p) | grid.faces.cut_directions(grid.cells, p);
        for (int side = 0; side < 2 * grid.dimensions; ++side) {
          const int direction = direction_along(side / 2, side % 2 == 0 ? -1 : 1);
          if (!has_direction(cut, direction)) reach(wrapped(p + velocity_of(direction), grid.cells));
        }
      }
    }
    for (std::size_t k = i; k < cells.size(); ++k) {
      const auto is_reached = [&](Int3 p) { return reached[cell_index(grid.cells, p)]; };
      if (chambers[k] < 0 && (k == i || std::ranges::any_of(cells[k], is_reached))) chambers[k] = static_cast<int>(i);
    }
  }
  return chambers;
}

}  // namespace dynascope::fluid
