#include "kernels/fluid/scalar.h"

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

constexpr int kReach = 2;

// For cells at least two from every face. It ignores bodies.
template <int Dimensions>
void step_interior_cells(const StepScalar& kernel, Index first, int count) {
  run_vectorised([from = kernel.from + first, to = kernel.to + first, velocities = kernel.velocities + first, count,
                  cells = kernel.grid.cells, diffusivity = kernel.diffusivity](auto /*lanes*/) {
#pragma GCC ivdep
    for (int x = 0; x < count; ++x)
      to[x] = StepScalar::after_open_step<Dimensions>(from + x, velocities[x], cells, diffusivity);
  });
}

void step_row(const StepScalar& kernel, Int3 p) {
  const Int3 cells = kernel.grid.cells;
  const bool is_2d = kernel.grid.dimensions == 2;
  const Index row = cell_index(cells, p);
  const auto step_general = [&](int first, int past) {
    for (p.x = first; p.x < past; ++p.x) kernel.step_by_walls(p, row + p.x);
  };
  const auto is_open = [&](int axis) { return p[axis] >= 2 && p[axis] < cells[axis] - 2; };
  if (cells.x < 5 || !is_open(1) || (!is_2d && !is_open(2))) return step_general(0, cells.x);
  (is_2d ? step_interior_cells<2> : step_interior_cells<3>)(kernel, row + 2, cells.x - 4);
  step_general(0, 2);
  step_general(cells.x - 2, cells.x);
  // The stencils of cells next to the voxels' box reach into it.
  const Voxels& box = kernel.voxels;
  if (box.words == nullptr ||
      !contains(box.cells + Int3{2, 2, 2}, Int3{0, p.y - box.corner.y + 1, p.z - box.corner.z + 1}))
    return;
  for (p.x = max(box.corner.x - 1, 0); p.x < min(box.corner.x + box.cells.x + 1, cells.x); ++p.x) {
    if (!kernel.is_clear_of_bodies(p)) kernel.step_by_walls(p, row + p.x);
  }
}

}  // namespace

Scalar::Scalar(Executor& executor, const LatticeGrid& grid, const ScalarWalls& walls)
    : executor_(executor),
      grid_(grid),
      own_(own_slab(executor, grid.cells, grid.dimensions - 1)),
      halo_(executor, own_),
      walls_(walls),
      values_(layered_buffer<float>(executor, cell_count(grid.cells) + kMaxPackWidth, own_, kReach)),
      next_values_(layered_buffer<float>(executor, values_.size(), own_, kReach)),
      velocities_(layered_buffer<Float3>(executor, cell_count(grid.cells), own_, 0)) {}

void Scalar::share_halo() {
  halo_.add_both_ways(values(), sizeof(float), 1);
  halo_.exchange();
}

void Scalar::paint(std::span<const Capsule> capsules, float value) {
  for (const Capsule& capsule : capsules) {
    const CellBox box = capsule.within(own_);
    for_each_cell(executor_, box.cells,
                  PaintCapsule<float>{capsule, box.corner, grid_.cells, value, values(), nullptr});
  }
}

void Scalar::step(const Voxels& voxels, const float* eddy_times) {
  const StepScalar kernel{grid_, voxels, walls_, diffusivity_, velocities(), values(), next_values_.data()};
  halo_.add_both_ways(values(), sizeof(float), kReach);
  if (eddy_times != nullptr) halo_.add_both_ways(eddy_times, sizeof(float), 1);
  halo_.overlap(kReach, [&](const Slab& layers) {
    if (executor_.on_gpu()) return for_each_cell(executor_, layers, kernel);
    parallel_rows(executor_, layers, [&](int first, int past) {
      for (int row = first; row < past; ++row) step_row(kernel, {0, row % grid_.cells.y, row / grid_.cells.y});
    });
  });
  if (eddy_times != nullptr) {
    const float room = std::max(static_cast<float>(kMaxDiffusivity) - diffusivity_, 0.0F);
    for_each_cell(executor_, own_, MixScalar{grid_, voxels, eddy_times, room, values(), next_values_.data()});
  }
  std::swap(values_, next_values_);
}

}  // namespace dynascope::fluid
