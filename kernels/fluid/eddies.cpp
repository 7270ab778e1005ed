#include "kernels/fluid/eddies.h"

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

template <bool Transports, class T, int Dimensions>
void step_run(const StepEddies<T, Dimensions>& kernel, const CellRun& run) {
  const auto step_inner = [&](const NearRows& near, int first, int past) {
    run_vectorised([local = kernel, rows = near, first, past](auto /*lanes*/) {
#pragma GCC ivdep
      for (Index x = first; x < past; ++x) {
        local.template step_inner_cell<Transports>(
            rows(x, {}), [&](int axis, int offset) { return rows(x, unit_step(axis) * offset); });
      }
    });
  };
  split_run(kernel.map, Dimensions, run, step_inner, kernel);
}

}  // namespace

Eddies::Eddies(Executor& executor, const LatticeGrid& grid, const StoredCells& stored, Turbulence turbulence,
               EddyModel model)
    : executor_(executor),
      grid_(grid),
      stored_(stored),
      own_(stored.own()),
      halo_(executor, own_),
      model_(model),
      times_(stored.buffer<float>(kReach)),
      cells_(executor),
      next_cells_(executor),
      law_(executor) {
  if (turbulence != Turbulence::WallModel) return;
  cells_ = stored.buffer<EddyCell>(kReach);
  next_cells_ = stored.buffer<EddyCell>(kReach);
  law_.assign(WallLaw::entries());
  stored_.for_each(own_, ScaleEddies{cells(), times(), 0, kFreeStreamRatio * model.viscosity});
}

void Eddies::scale(float factor) { stored_.for_each(own_, ScaleEddies{cells(), times(), factor, 0}); }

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
        grid_, flow.map(), flow.moments<T>(), model_, steps ? next_cells_.data() : nullptr, cells(), times()};
    if (steps && executor_.on_gpu()) stored_.for_each(own_, kernel);
    if (steps && !executor_.on_gpu()) {
      stored_.share_runs(own_, [&](const CellRun& run) {
        kernel.from != nullptr ? step_run<true>(kernel, run) : step_run<false>(kernel, run);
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
