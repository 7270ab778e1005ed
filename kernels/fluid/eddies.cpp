#include "kernels/fluid/eddies.h"

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

// For cells at least two from every face.
template <bool Transports, class T, int Dimensions>
void step_interior_cells(const StepEddies<T, Dimensions>& kernel, Index first, int count) {
  run_vectorised([&](auto /*lanes*/) {
    const StepEddies<T, Dimensions> local = kernel;
#pragma GCC ivdep
    for (Index i = first; i < first + count; ++i) local.template step_inner_cell<Transports>(i);
  });
}

template <class T, int Dimensions>
void step_row(const StepEddies<T, Dimensions>& kernel, Int3 p) {
  const Int3 cells = kernel.grid.cells;
  const Index row = cell_index(cells, p);
  const int inner = kernel.is_inner(p, 1) && kernel.is_inner(p, 2) ? std::max(cells.x - 4, 0) : 0;
  kernel.from != nullptr ? step_interior_cells<true>(kernel, row + 2, inner)
                         : step_interior_cells<false>(kernel, row + 2, inner);
  for (; p.x < cells.x; p.x += p.x == 1 ? inner + 1 : 1) kernel(p, row + p.x);
}

}  // namespace

Eddies::Eddies(Executor& executor, const LatticeGrid& grid, Turbulence turbulence, EddyModel model)
    : executor_(executor),
      grid_(grid),
      own_(own_slab(executor, grid.cells, grid.dimensions - 1)),
      halo_(executor, own_),
      model_(model),
      // A pack may pass the end of the last row.
      times_(layered_buffer<float>(executor, cell_count(grid.cells) + kMaxPackWidth, own_, kReach)),
      cells_(executor),
      next_cells_(executor),
      law_(executor) {
  if (turbulence != Turbulence::WallModel) return;
  cells_ = layered_buffer<EddyCell>(executor, cell_count(grid.cells), own_, kReach);
  next_cells_ = layered_buffer<EddyCell>(executor, cells_.size(), own_, kReach);
  law_.assign(WallLaw::entries());
  for_each_cell(executor_, own_, ScaleEddies{cells(), times(), 0, kFreeStreamRatio * model.viscosity});
}

void Eddies::scale(float factor) { for_each_cell(executor_, own_, ScaleEddies{cells(), times(), factor, 0}); }

void Eddies::share_halo() {
  if (cells() == nullptr || own_.is_whole()) return;
  halo_.add_both_ways(cells(), sizeof(EddyCell), kReach);
  halo_.exchange();
}

void Eddies::step(const FlowView& flow, const Walls& walls) {
  share_halo();
  std::swap(cells_, next_cells_);
  update(flow, walls, true);
}

void Eddies::update(const FlowView& flow, const Walls& walls, bool steps) {
  with_format<Fixed>(flow, [&](auto value, auto dimensions) {
    using T = decltype(value);
    const StepEddies<T, dimensions()> kernel{
        grid_, flow.moments<T>(), model_, steps ? next_cells_.data() : nullptr, cells(), times()};
    if (steps && executor_.on_gpu()) for_each_cell(executor_, own_, kernel);
    if (steps && !executor_.on_gpu()) {
      parallel_rows(executor_, own_, [&](int first, int past) {
        for (int row = first; row < past; ++row) step_row(kernel, {0, row % grid_.cells.y, row / grid_.cells.y});
      });
    }
    if (cells() == nullptr) return;
    const WallListPair lists = walls.lists();
    for_each(executor_, lists.count(),
             ModelWalls<T, dimensions()>{kernel, walls.voxels(), walls.conditions(), lists, {law_.data()}});
  });
}

void Eddies::list_state(StateVisitor& visitor) const {
  visitor.layers("eddy_times", Element::Float32, times(), own_, sizeof(float));
  if (cells() != nullptr) visitor.layers("eddy_cells", Element::Float32, cells(), own_, sizeof(EddyCell));
}

}  // namespace dynascope::fluid
