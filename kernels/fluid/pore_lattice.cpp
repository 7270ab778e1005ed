#include "kernels/fluid/pore_lattice.h"

#include "kernels/fluid/cpu_packs.h"
#include "kernels/fluid/pore_diffusion.h"

namespace dynascope::fluid {
namespace {

constexpr int kRun = 256;

void step_run(const Pores& shared, const CellRun& run, const Step& step) {
  const Pores pores = shared;
  const int directions = directions_in(pores.dimensions);
  alignas(64) float staged[kDirections][kRun];
  Slots slots = {};
  const auto table = [&](int direction) { return pores.swapped_slots + pores.plane * (direction - 1) + run.index; };
  const int last_staged = pores.layout == Layout::Swapped ? directions - 1 : 0;
  for (int d = 0; d < directions; ++d) slots[d] = pores.values + pores.plane * d + run.index;
  for (int d = 1; d <= last_staged; ++d) {
    slots[d] = staged[d];
    const std::uint32_t* sources = table(d);
    for (int k = 0; k < run.count; ++k) staged[d][k] = pores.get(sources[k]);
    std::fill(staged[d] + run.count, staged[d] + kRun, 0.0F);
  }
  collider_for(step)(slots, run, step);
  for (int d = 1; d <= last_staged; ++d) {
    const std::uint32_t* sources = table(d);
    for (int k = 0; k < run.count; ++k) pores.set(sources[k], staged[d][k]);
  }
}

}  // namespace

PoreLattice::PoreLattice(Executor& executor, Int3 cells, bool has_walls, std::span<const int> numbers, Index pores,
                         float force)
    : executor_(executor),
      numbers_(executor, numbers),
      voxels_{numbers_.data(), cells, has_walls},
      pores_{nullptr, nullptr, pores, (pores + 1023) / 1024 * 1024 + 96, cells.z == 1 ? 2 : 3, Layout::Natural, force},
      values_(executor, pores_.plane * directions_in(pores_.dimensions)),
      swapped_slots_(executor, values_.size() - pores_.plane) {
  values_.fill_bytes(0);
  pores_.values = values_.data();
  pores_.swapped_slots = swapped_slots_.data();
  for_each_cell(executor_, cells, LinkPores{voxels_, pores_});
}

double PoreLattice::bytes_needed(Int3 cells, double pores) {
  return 4 * (static_cast<double>(cell_count(cells)) + pores * (2 * directions_in(cells.z == 1 ? 2 : 3) - 1));
}

void PoreLattice::step_on_cpu(const Collision& collision) {
  const Step step{
      .flow = {.dimensions = pores_.dimensions}, .collision = collision, .body_force = {.force = pores_.force}};
#pragma omp parallel for num_threads(executor_.threads()) if (pores_.count >= kParallelFrom)
  for (Index start = 0; start < pores_.count; start += kRun)
    step_run(pores_, {{}, start, static_cast<int>(std::min<Index>(kRun, pores_.count - start))}, step);
}

void PoreLattice::advance(Index steps, const Collision& collision) {
  for (Index i = 0; i < steps; ++i) {
    if (!executor_.on_gpu()) {
      step_on_cpu(collision);
    } else if (pores_.dimensions == 2) {
      for_each(executor_, pores_.count, StepPores<2>{pores_, collision});
    } else {
      for_each(executor_, pores_.count, StepPores<3>{pores_, collision});
    }
    pores_.layout = pores_.layout == Layout::Natural ? Layout::Swapped : Layout::Natural;
  }
}

void PoreLattice::list_state(StateVisitor& visitor) {
  Index is_swapped = pores_.layout == Layout::Swapped ? 1 : 0;
  visitor.value("is_departing", is_swapped);
  pores_.layout = is_swapped != 0 ? Layout::Swapped : Layout::Natural;
  for (int d = 0; d < directions_in(pores_.dimensions); ++d)
    visitor.array("population_" + std::to_string(d), pores_.values + pores_.plane * d, pores_.count);
}

SumPores::Result PoreLattice::sums(float scale) const {
  return reduce(executor_, pores_.count, SumPores{pores_, scale});
}

void PoreLattice::write(WritePoreField::Field field, const Subsampling& subsampling, int axis, float scale,
                        float* out) const {
  for_each_cell(executor_, subsampling.points(), WritePoreField{voxels_, pores_, subsampling, axis, field, scale, out});
}

// The flux is the energy of the solution, which each iteration lowers by a known amount. So the solution is not kept.
double PoreLattice::diffusivity() const {
  if (pores_.count == 0) return 0;
  const Buffer<double> values(executor_, 3 * pores_.count);
  const PoreVectors vectors{values.data(), values.data() + pores_.count, values.data() + 2 * pores_.count};
  double squares = reduce(executor_, pores_.count, StartDiffusion{pores_, vectors}).value;
  double flux = squares / 2;
  const Int3 cells = voxels_.cells;
  const double side = std::max({cells.x, cells.y, cells.z});
  for (int iteration = 0; iteration < 1000 * side; ++iteration) {
    // The error is at most the squared residual over the least eigenvalue, which is some tenths of 1 / side^2.
    if (squares * side * side < 1e-6 * flux) return flux * cells.x / cells.y / cells.z;
    const double step = squares / reduce(executor_, pores_.count, ApplyDiffusion{pores_, vectors}).value;
    flux -= step * squares;
    const double before = std::exchange(squares, reduce(executor_, pores_.count, ReduceResidual{vectors, step}).value);
    for_each(executor_, pores_.count, TurnDirection{vectors, squares / before});
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace dynascope::fluid
