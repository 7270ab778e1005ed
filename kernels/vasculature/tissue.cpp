#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {
namespace {

Buffer<float> empty_field(Executor& executor, Grid grid) {
  Buffer<float> field(executor, cell_count(grid.cells));
  field.fill_bytes(0);
  return field;
}

}  // namespace

Tissue::Tissue(Executor& executor, Grid grid)
    : executor(executor),
      grid(grid),
      solutes{empty_field(executor, grid), empty_field(executor, grid), empty_field(executor, grid)},
      growth_factor(empty_field(executor, grid)),
      tumour(empty_field(executor, grid)),
      necrotic(empty_field(executor, grid)),
      pressure(empty_field(executor, grid)),
      solver(executor, grid.cells),
      scratch_(executor, kScratchFields * size()) {}

void Tissue::list_state(StateVisitor& visitor) {
  visitor.array("oxygen", solutes[Oxygen].data(), size());
  visitor.array("cytotoxic", solutes[Cytotoxic].data(), size());
  visitor.array("antiangiogenic", solutes[Antiangiogenic].data(), size());
  visitor.array("growth_factor", growth_factor.data(), size());
  visitor.array("tumour", tumour.data(), size());
  visitor.array("necrotic", necrotic.data(), size());
  visitor.array("push", pressure.data(), size());
}

}  // namespace dynascope::vasculature
