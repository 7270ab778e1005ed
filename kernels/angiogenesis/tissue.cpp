#include "kernels/angiogenesis/tissue.h"

#include "kernels/angiogenesis/field_kernels.h"
#include "kernels/core/launch.h"

namespace dynascope::angiogenesis {
namespace {

double bell(double distance) { return std::exp(-distance * distance / 0.45); }

Buffer<float> plane_profile(const Tissue& tissue, const Tumours& tumours) {
  return tissue.tabulate([&](double x) {
    double strongest = 0;
    for (const Tumour& tumour : tumours.list) {
      if (tumour.plane) strongest = std::max(strongest, bell(x - tumour.centre.x));
    }
    return strongest;
  });
}

Buffer<Tumour> all_but_first(Executor& executor, const Tumours& tumours) {
  if (tumours.list.size() < 2) return Buffer<Tumour>(executor);
  return {executor, std::span(tumours.list).subspan(1)};
}

TumourView view_of(const Tumours& tumours, const Buffer<Tumour>& others) {
  const auto count = static_cast<int>(tumours.list.size());
  return {count > 0 ? tumours.list[0] : Tumour{}, others.data(), count, tumours.reach};
}

}  // namespace

Tissue::Tissue(Executor& executor, Grid grid, const Tumours& tumours)
    : executor(executor),
      grid(grid),
      tumours(tumours),
      other_tumours(all_but_first(executor, tumours)),
      growth_factor(executor, cell_count(grid.cells)),
      fibronectin(executor, cell_count(grid.cells)) {
  const Buffer<float> planes = plane_profile(*this, tumours);
  const Buffer<float> matrix = tabulate([](double x) { return 0.75 * bell(x); });
  for_each_cell(
      executor, grid.cells,
      InitialiseGrowthFactor{grid, {tumour_view(), nullptr}, {tumour_view(), planes.data()}, growth_factor.data()});
  for_each_cell(executor, grid.cells, FillProfile{matrix.data(), nullptr, false, fibronectin.data()});
  executor.wait();
}

void Tissue::move_tumours(const Tumours& moved) {
  const Buffer<float> before = plane_profile(*this, tumours);
  const Buffer<float> after = plane_profile(*this, moved);
  Buffer<Tumour> others = all_but_first(executor, moved);
  for_each_cell(
      executor, grid.cells,
      InitialiseGrowthFactor{
          grid, {tumour_view(), before.data()}, {view_of(moved, others), after.data()}, growth_factor.data()});
  executor.wait();
  tumours = moved;
  other_tumours = std::move(others);
}

TumourView Tissue::tumour_view() const { return view_of(tumours, other_tumours); }

void Tissue::list_state(StateVisitor& visitor) const {
  visitor.array("growth_factor", growth_factor.data(), growth_factor.size());
  visitor.array("fibronectin", fibronectin.data(), fibronectin.size());
}

Buffer<float> Tissue::tabulate(const std::function<double(double)>& profile) const {
  std::vector<float> values(grid.cells.x);
  for (int i = 0; i < grid.cells.x; ++i) values[i] = static_cast<float>(profile(grid.coordinate(i)));
  return {executor, values};
}

}  // namespace dynascope::angiogenesis
