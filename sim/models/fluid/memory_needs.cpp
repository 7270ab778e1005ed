#include "sim/models/fluid/memory_needs.h"

#include "sim/engine/run.h"
#include "sim/models/fluid/block_fields.h"
#include "sim/models/fluid/domain_fit.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/smoke.h"
#include "sim/models/fluid/species.h"

namespace dynascope::fluid {
namespace {

double bytes_for(const Settings& settings, const Domain& domain, const BlockPlans& blocks) {
  // The voxels and links of a body that fills a quarter of the tunnel, and its refined surface.
  constexpr double kBodyBytesPerCell = 1.5;
  // The voxels of fixed walls, moving ones and vessels, and their union.
  constexpr double kObjectBytesPerCell = 16;
  const bool may_have_eddies = keeps_moments(domain.storage) && settings.word("turbulence") != "smagorinsky";
  const auto species = static_cast<int>(species_names(settings).size());
  const double per_stored_cell =
      (species > 0 ? Transport::bytes_per_cell(species) : 0) + (may_have_eddies ? Eddies::kBytesPerCell : 0);
  // Each species has a field to write.
  const double per_cell = kBodyBytesPerCell + (has_own_objects(settings) ? kObjectBytesPerCell : 0) + 4.0 * species +
                          domain.stored_share * per_stored_cell;
  double bytes = per_cell * cells_in(blocks) + Smoke::bytes_needed(settings, domain) +
                 (blocks.size() > 1 ? BlockFields::bytes_needed(cells_in(blocks)) : 0);
  for (const BlockPlan& block : blocks) {
    bytes += Lattice::bytes_needed(grid_of(domain.root_grid(), block), domain.storage, domain.stored_share) +
             Fields::bytes_needed(subsampling_of(settings, block.box.cells), settings.flag("average"));
  }
  return bytes;
}

bool has_rotor(const Settings& settings) {
  return std::ranges::any_of(settings.objects_in_use("wall"),
                             [&](const Object& wall) { return settings[wall.key("rpm")] != Value(0.0); });
}

}  // namespace

Arrangement arranged_to_fit(Executor& executor, const Setup& setup) {
  Arrangement arrangement = arrange(setup);
  const Domain& domain = arrangement.domain;
  const int ranks = executor.communicator() != nullptr ? executor.communicator()->size() : 1;
  check_fits("resolution", 4, domain.resolution(), executor.backend(), ranks * free_memory(executor.backend()),
             [&](Index resolution) {
               Domain root = arrangement.root;
               root.grid.cells = Domain(setup.settings, domain.size(), static_cast<int>(resolution)).grid.cells;
               const double growth = static_cast<double>(resolution) / domain.resolution();
               root.spacing /= growth;
               root.storage = domain.storage;
               BlockPlans blocks = arrangement.blocks;
               for (BlockPlan& block : blocks) {
                 for (int axis = 0; axis < root.grid.dimensions; ++axis)
                   block.box.cells[axis] = static_cast<int>(std::ceil(block.box.cells[axis] * growth));
               }
               blocks[0].box.cells = root.grid.cells;
               return bytes_for(setup.settings, root.with_levels(domain.levels), blocks);
             });
  return arrangement;
}

double flow_bytes_needed(const Settings& settings) {
  // The shape of a fitted domain is not known before the objects' files are read, and a cube has the most cells. Nor
  // are the blocks, for which a cube stands in.
  const bool is_chosen = settings.integer("resolution") == 0;
  Domain domain(settings, is_fitted(settings) ? Double3{1, 1, 1} : given_size(settings), resolution_of(settings));
  if (is_chosen) domain.grid.cells = {256, 256, static_cast<int>(kMaxChosenCells / (256 * 256))};
  if (is_chosen && may_be_sparse(settings)) {
    domain.stored_share = kMaxChosenCells / kMaxChosenSparseCells;
    domain.grid.cells.z = static_cast<int>(kMaxChosenSparseCells / (256 * 256));
  }
  const bool may_refine =
      settings.integer("levels") != 1 && allows_moments(settings) &&
      (((domain.grid.faces.low.x >= Boundary::Inlet || has_rotor(settings)) && may_choose_levels(settings)) ||
       settings.integer("levels") > 1);
  if (may_refine && !keeps_moments(domain.storage)) domain.storage = Storage::Moments32;
  BlockPlans blocks{{0, -1, {{}, domain.grid.cells}}};
  const double added = may_refine ? max_refined_cells(settings, domain) - cells_in(blocks) : 0;
  if (added > 0) {
    const int side = static_cast<int>(std::ceil(std::pow(added, 1.0 / domain.grid.dimensions)));
    blocks.push_back({0, -1, {{}, {side, side, domain.is_2d() ? 1 : side}}});
  }
  return bytes_for(settings, domain, blocks);
}

}  // namespace dynascope::fluid
