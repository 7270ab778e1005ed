#include "kernels/fluid/transport.h"

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

constexpr int kReach = 2;

template <class Kernel>
void step_run(const Kernel& kernel, int dimensions, const CellRun& run) {
  const auto step_inner = [&](const NearRows& near, int first, int past) {
    run_vectorised([local = kernel, rows = near, first, past](auto /*lanes*/) {
#pragma GCC ivdep
      for (Index x = first; x < past; ++x)
        local.to[rows(x, {})] = local.template after_step<false>([&](Int3 offset) { return rows(x, offset); });
    });
    for (int x = first; x < past; ++x) {
      if (kernel.kinds[run.index + x].bits != 0) kernel(run.first + Int3{x, 0, 0}, run.index + x);
    }
  };
  split_run(kernel.map, dimensions, run, step_inner, kernel);
}

// The cells of some layers that touch a face which is not periodic.
Shell face_cells(const LatticeGrid& grid, const Slab& own) {
  Shell shell{{own.corner(), own.size()}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const int margin = grid.faces.periodic(axis) ? 0 : 1;
    const int past = min(own.corner()[axis] + own.size()[axis], grid.cells[axis] - margin);
    shell.inner.corner[axis] = max(own.corner()[axis], margin);
    shell.inner.cells[axis] = max(past - shell.inner.corner[axis], 0);
  }
  return shell;
}

}  // namespace

Transport::Transport(Executor& executor, const LatticeGrid& grid, const StoredCells& stored, const BlockRegion& region,
                     std::span<const float> initial)
    : executor_(executor),
      grid_(grid),
      stored_(stored),
      region_(region),
      halo_(executor, stored.own()),
      species_(initial.size()),
      next_values_(stored.buffer<float>(kReach)),
      velocities_(layered_buffer<float>(executor, 3 * plane() + kMaxPackWidth, stored.own(), 1,
                                        {{0, sizeof(float)},
                                         {plane() * sizeof(float), sizeof(float)},
                                         {2 * plane() * sizeof(float), sizeof(float)}})),
      kinds_(stored.buffer<CellKind>(1)),
      tallies_(executor, std::ssize(initial) * TallyCopy::kCount),
      sums_(executor) {
  for (const float value : initial) {
    conditions_.emplace_back(executor);
    stored.for_each(stored.own(), FillSpecies{value, values_.emplace_back(stored.buffer<float>(kReach)).data()});
  }
  tallies_.fill_bytes(0);
}

void Transport::set_species(int species, const Species& properties) {
  if (properties.sources != species_[species].sources) conditions_[species].assign(properties.sources);
  species_[species] = properties;
}

void Transport::paint(int species, std::span<const Capsule> capsules, float value) {
  for (const Capsule& capsule : capsules) {
    const CellBox box = capsule.within(stored_.own());
    for_each_cell(executor_, box.cells, PaintSpecies{capsule, box.corner, stored_.map(), value, values(species)});
  }
}

const CellKind* Transport::kinds(const Walls& walls) {
  if (std::exchange(classified_revision_, walls.revision()) == walls.revision()) return kinds_.data();
  stored_.for_each(stored_.own(), ClassifyCells{grid_, walls.voxels(), kinds_.data()});
  halo_.add_both_ways(kinds_.data(), sizeof(CellKind), 1);
  halo_.exchange();
  return kinds_.data();
}

void Transport::after_step(Index step, const Surroundings& surroundings) {
  ++waited_;
  if (!is_due(step)) return;
  kinds(surroundings.walls);
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    halo_.add_both_ways(velocities() + plane() * axis, sizeof(float), 1);
  if (surroundings.eddies != nullptr) halo_.add_both_ways(surroundings.eddies->times(), sizeof(float), 1);
  for (int species = 0; species < count(); ++species) {
    move_between_cells(species, surroundings);
    exchange(species, surroundings);
  }
  waited_ = 0;
}

void Transport::move_between_cells(int species, const Surroundings& surroundings) {
  const Species& properties = species_[species];
  const auto steps = static_cast<float>(waited_);
  const auto launch = [&](auto dimensions, auto has_eddies) {
    const StepSpecies<dimensions(), has_eddies()> kernel{stored_.map(),
                                                         kinds_.data(),
                                                         velocities(),
                                                         plane(),
                                                         has_eddies() ? surroundings.eddies->times() : nullptr,
                                                         steps,
                                                         properties.diffusivity * steps,
                                                         values(species),
                                                         next_values_.data()};
    halo_.add_both_ways(values(species), sizeof(float), kReach);
    halo_.overlap(kReach, [&](const Slab& layers) {
      if (executor_.on_gpu()) return stored_.for_each(layers, kernel);
      stored_.share_runs(layers, [&](const CellRun& run) { step_run(kernel, dimensions(), run); });
    });
  };
  const auto with_dimensions = [&](auto has_eddies) {
    grid_.dimensions == 2 ? launch(Constant<2>{}, has_eddies) : launch(Constant<3>{}, has_eddies);
  };
  surroundings.eddies != nullptr ? with_dimensions(Constant<true>{}) : with_dimensions(Constant<false>{});
  std::swap(values_[species], next_values_);
}

Contacts Transport::contacts(int species, const Surroundings& surroundings) {
  const Walls& walls = surroundings.walls;
  const Eddies* eddies = surroundings.eddies;
  return {{stored_.map(), region_, species_[species].diffusivity, surroundings.viscosity,
           eddies != nullptr ? eddies->cells() : nullptr, eddies != nullptr ? eddies->times() : nullptr,
           static_cast<float>(waited_), values(species), tallies_.data() + Index{species} * TallyCopy::kCount},
          walls.conditions(),
          walls.lists(),
          walls.openings().view().frames,
          walls.openings().view().points,
          conditions_[species].data(),
          walls.bodies()};
}

void Transport::exchange(int species, const Surroundings& surroundings) {
  const Species& properties = species_[species];
  const Contacts all = contacts(species, surroundings);
  const Vec3<SpeciesCondition> insulated{};
  if (!grid_.faces.are_closed() || !(properties.low == insulated && properties.high == insulated) ||
      properties.streaks.count > 0) {
    const Shell cells = face_cells(grid_, stored_.own());
    for_each(executor_, cells.count(),
             ExchangeAtFaces{all.species, grid_, cells, kinds_.data(), velocities(), plane(), properties.low,
                             properties.high, properties.streaks});
  }
  const auto is_active = [](SpeciesCondition source) { return source.kind != SpeciesCondition::Kind::Insulated; };
  if (std::ranges::any_of(properties.sources, is_active) || !surroundings.walls.openings().empty())
    for_each(executor_, all.lists.count(), ExchangeAtWalls{all});
}

void Transport::refill(const Walls& walls) {
  const WallList list = walls.lists().inner;
  for (int species = 0; species < count(); ++species)
    for_each(executor_, list.own_count, RefillSpecies{stored_.map(), grid_.dimensions, list, values(species)});
}

void Transport::use_room(int species, float share) {
  stored_.for_each(stored_.own(), UseRoom{stored_.map(), grid_.dimensions, kinds_.data(), share, values(species),
                                          next_values_.data()});
  std::swap(values_[species], next_values_);
}

std::vector<Tally> Transport::take_tallies() {
  std::vector<Tally> taken(count());
  for (int i = 0; const TallyCopy& copy : tallies_.to_host()) taken[i++ / TallyCopy::kCount].merge(copy.sums);
  tallies_.fill_bytes(0);
  return taken;
}

std::vector<ContactSums> Transport::measure(int species, const Surroundings& surroundings) {
  const auto sources = std::ssize(species_[species].sources);
  if (sources == 0) return {};
  executor_.fill(sums_.resize(sources), 0, sources * sizeof(ContactSums));
  const Contacts all = contacts(species, surroundings);
  for_each(executor_, all.lists.count(), MeasureContacts{all, sums_.data()});
  return summed_over_ranks(executor_, sums_.data(), sources);
}

void Transport::share_halo() {
  for (int species = 0; species < count(); ++species) halo_.add_both_ways(values(species), sizeof(float), 1);
  halo_.exchange();
}

void Transport::list_state(StateVisitor& visitor) {
  for (int species = 0; species < count(); ++species) {
    visitor.layers(species == 0 ? "scalar" : "scalar_" + std::to_string(species), Element::Float32, values(species),
                   stored_.own(), sizeof(float));
  }
  visitor.optional_value("scalar_waited", waited_);
}

}  // namespace dynascope::fluid
