#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {
namespace {

Buffer<float> empty_field(Executor& executor, Grid grid) {
  Buffer<float> field(executor, cell_count(grid.cells));
  field.fill_bytes(0);
  return field;
}

}  // namespace

Tissue::Tissue(Executor& executor, Grid grid, std::vector<std::string> drug_entries)
    : executor(executor),
      grid(grid),
      drug_entries(std::move(drug_entries)),
      oxygen(empty_field(executor, grid)),
      growth_factor(empty_field(executor, grid)),
      tumour(empty_field(executor, grid)),
      necrotic(empty_field(executor, grid)),
      pressure(empty_field(executor, grid)),
      solver(executor, grid.cells),
      scratch_(executor, kScratchFields * size()) {
  while (drugs.size() < this->drug_entries.size()) drugs.push_back(empty_field(executor, grid));
}

void Tissue::list_state(StateVisitor& visitor) {
  visitor.array("oxygen", oxygen.data(), size());
  for (std::size_t i = 0; i < drugs.size(); ++i) visitor.array(drug_entries[i], drugs[i].data(), size());
  visitor.array("growth_factor", growth_factor.data(), size());
  visitor.array("tumour", tumour.data(), size());
  visitor.array("necrotic", necrotic.data(), size());
  visitor.array("push", pressure.data(), size());
}

}  // namespace dynascope::vasculature
