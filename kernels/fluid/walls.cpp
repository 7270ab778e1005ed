#include "kernels/fluid/walls.h"

#include <algorithm>

#include "kernels/fluid/list_kernels.h"

namespace dynascope::fluid {
namespace {

constexpr int kSumSlots = 3;

bool reaches_a_face(const LatticeGrid& grid, const Voxels& box) {
  return box.words != nullptr && (grid.faces.cut_directions(grid.cells, box.corner) |
                                  grid.faces.cut_directions(grid.cells, box.corner + box.cells - Int3{1, 1, 1})) != 0;
}

}  // namespace

WallList Walls::List::view() const {
  const Index count = links.items.count;
  return {cells.count,
          cells.data(),
          links.view(),
          values.data(),
          values.data() + count,
          values.data() + 2 * count,
          own.first,
          own.count,
          normals.count > 0 ? normals.data() : nullptr,
          slips.count > 0 ? slips.data() : nullptr};
}

Walls::Walls(Executor& executor, const LatticeGrid& grid, Storage storage)
    : executor_(executor),
      grid_(grid),
      own_(own_slab(executor, grid.cells, grid.dimensions - 1)),
      uses_moments_(keeps_moments(storage)),
      voxeliser_(executor, grid.voxel_grid()),
      collector_(executor),
      outer_(executor),
      inner_(executor),
      spare_(executor),
      spare_outer_(executor),
      open_cells_(executor),
      outlet_is_open_(executor, grid.faces.high.x == Boundary::Outlet ? Index{grid.cells.y} * grid.cells.z : 0),
      outlet_velocities_(executor, outlet_is_open_.size()),
      gusts_(executor),
      step_sums_(executor, kSumSlots),
      motion_table_(executor),
      load_sums_(executor),
      openings_(executor),
      conditions_{.faces = grid.faces,
                  .cells = grid.cells,
                  .dimensions = grid.dimensions,
                  .outlet_velocities = outlet_velocities_.data()} {
  set_motions({RigidVelocity<float>{}});
  make_outer_lists();
  outlet_is_open_.fill_bytes(1);
  reset_history();
  rotate_sums(0);
}

void Walls::set_motions(const std::vector<RigidVelocity<float>>& motions) {
  // An upload waits for the GPU, and a steady spin needs none.
  if (std::ranges::equal(std::as_bytes(std::span(motions)), std::as_bytes(std::span(motions_)))) return;
  motions_ = motions;
  motion_table_.assign(motions_);
  conditions_.motions = motion_table_.data();
  conditions_.has_motion = std::ranges::any_of(motions_, [](const RigidVelocity<float>& motion) {
    return !(motion.linear == Float3{} && motion.angular == Float3{});
  });
}

void Walls::set_wind(Wind wind) {
  const Boundary before = min_open_kind();
  conditions_.wind = wind;
  if (min_open_kind() != before) make_outer_lists();
}

void Walls::set_gusts(const Gusts& gusts) {
  if (gusts.count == 0 || grid_.faces.low.x != Boundary::Inlet) return;
  gusts_.reserve_uninitialised(Index{grid_.cells.y} * grid_.cells.z);
  for_each(executor_, gusts_.size(), SampleGusts{gusts, conditions_.wind.corner, grid_.cells.y, gusts_.data()});
  if (std::exchange(conditions_.gusts, gusts_.data()) == nullptr) make_outer_lists();
}

void Walls::use_wall_model(bool is_used) {
  if (std::exchange(is_modelled_, is_used) == is_used) return;
  make_all_lists();
  has_loads_ = false;
}

void Walls::use_normals() {
  if (!std::exchange(wants_normals_, true)) make_all_lists();
}

Walls::OwnRange Walls::own_part(const Collection<WallCell>& cells) const {
  if (own_.is_whole()) return {0, cells.count};
  const FindOwnCells::Result found = reduce(executor_, cells.count, FindOwnCells{cells.data(), own_});
  return {found.first, found.count};
}

void Walls::sum_over_ranks(ExactSum* sum) {
  if (own_.is_whole()) return;
  const ExactSum total = merged(executor_, downloaded(executor_, sum, 1)[0]);
  executor_.upload(sum, &total, sizeof(total));
}

void Walls::gather_values(const List& list, Collection<float>& values) {
  if (own_.is_whole()) return;
  const auto link_of = [&](Index cell) {
    return cell == 0 ? 0 : downloaded(executor_, list.links.ends.data() + cell - 1, 1)[0];
  };
  const Index first = link_of(list.own.first);
  const Index count = link_of(list.own.first + list.own.count) - first;
  std::vector<float> all(values.count);
  for (Index kind = 0; kind < values.count; kind += list.links.items.count)
    executor_.download(all.data() + kind + first, values.data() + kind + first, count * sizeof(float));
  executor_.communicator()->combine(all.data(), all.size() * sizeof(float));
  executor_.upload(values.data(), all.data(), all.size() * sizeof(float));
}

void Walls::make_list(List& list, bool in_box) {
  using enum ListWallCells::Which;
  const Voxels& box = voxeliser_.moving_box();
  const ListWallCells cells{
      grid_, voxels(), box, voxeliser_.has_background(), in_box ? InBox : WithWalls, min_open_kind(), vessel_voxels()};
  collector_.collect(cell_count(cells.pieces()), cells, list.cells);
  collector_.collect(list.cells.count, ListLinks{grid_, voxels(), list.cells.data()}, list.links);
  list.own = own_part(list.cells);
  const Index links = list.links.items.count;
  executor_.fill(list.values.resize(3 * links), 0xFF, links * sizeof(float));
  executor_.fill(list.view().sent, 0, 2 * links * sizeof(float));
  const Index modelled = is_modelled_ ? links : 0;
  const Index with_normals = wants_normals_ ? links : modelled;
  executor_.fill(list.normals.resize(with_normals), 0, with_normals * sizeof(std::uint32_t));
  executor_.fill(list.slips.resize(modelled), 0, modelled * sizeof(float));
  list.body_weight = {};
  if (!in_box && !voxeliser_.has_background()) return openings_.assign_links(list.view());
  for (int pass = 0; pass < (with_normals > 0 ? 2 : 1); ++pass) {
    for (const Collection<mesh::Crossing>* crossings : voxeliser_.crossings(in_box))
      for_each(executor_, crossings->count,
               SetLinkFractions{grid_, crossings->data(), list.view(), box, in_box, pass == 1});
  }
  if (motions_.size() > 1) for_each(executor_, list.cells.count, AssignUnmetLinks{list.view()});
  openings_.assign_links(list.view());
  if (voxeliser_.has_crossings() && grid_.faces.are_closed())
    list.body_weight =
        merged(executor_, reduce(executor_, list.own.count, SumLinks{list.view(), grid_.dimensions})).body_weight;
}

Boundary Walls::min_open_kind() const {
  return uses_moments_ && !conditions_.wind.is_parabolic && conditions_.gusts == nullptr ? Boundary::Inlet
                                                                                         : Boundary::Open;
}

void Walls::make_outer_lists() {
  make_list(outer_, false);
  const ListWallCells cells{grid_,          voxels(), voxeliser_.moving_box(), false, ListWallCells::Which::Open,
                            min_open_kind()};
  if (!uses_moments_) collector_.collect(cell_count(cells.pieces()), cells, open_cells_);
  own_open_ = own_part(open_cells_);
}

bool Walls::rebuild_lists(std::span<const Pose> poses, const mesh::SolidMask& mask) {
  const Voxels before = voxeliser_.moving_box();
  const bool is_new = voxeliser_.voxelise(poses, mask);
  const Voxels& box = voxeliser_.moving_box();
  const bool same_box = before.corner == box.corner && before.cells == box.cells;
  const bool reaches = reaches_a_face(grid_, before) || reaches_a_face(grid_, box);
  const bool changes_lists = is_new || (!same_box && voxeliser_.has_background());
  if (changes_lists) std::swap(outer_, spare_outer_);
  if (changes_lists || (reaches && !same_box)) make_outer_lists();
  if (is_new || reaches)
    for_each(executor_, outlet_is_open_.size(), MarkOutlet{grid_.cells, voxels(), outlet_is_open_.data()});
  make_list(inner_, true);
  weigh_links();
  return changes_lists;
}

void Walls::weigh_links() {
  // In a closed domain, the mass error of interpolation is removed in the next step, evenly over the bodies' links.
  const double weight = inner_.body_weight.value() + outer_.body_weight.value();
  conditions_.leak_scale = weight > 0 ? static_cast<float>(1 / weight) : 0;
  openings_.count_links({inner_.view(), outer_.view()}, grid_.dimensions);
}

void Walls::make_all_lists() {
  make_outer_lists();
  make_list(inner_, true);
  weigh_links();
}

void Walls::set_openings(std::span<const OpeningFrame> frames, std::span<const OpeningPoint> points) {
  openings_.set_shapes(frames, points);
  conditions_.opening_velocities = openings_.view().velocities;
  make_all_lists();
}

void Walls::drive_openings(const OpeningProbe& probe, Index step) {
  openings_.before_step(probe, step, outlet_velocities_.size() > 0 ? &conditions_.current->outflow : nullptr);
}

void Walls::place(std::span<const Pose> poses, const mesh::SolidMask& mask) {
  voxeliser_.invalidate();
  rebuild_lists(poses, mask);
  reset_history();
  has_loads_ = false;
}

void Walls::move(std::span<const Pose> poses, const mesh::SolidMask& mask, const FlowView& flow) {
  const auto transfer = [&](const List& from, const List& to) {
    for_each(executor_, to.cells.count, TransferLinkHistory{from.view(), to.view()});
  };
  std::swap(inner_, spare_);
  if (rebuild_lists(poses, mask)) {
    transfer(spare_outer_, outer_);
    transfer(spare_outer_, inner_);
    transfer(spare_, outer_);
  }
  transfer(spare_, inner_);
  for_each(executor_, inner_.own.count, RefillFreshCells{flow, inner_.view(), conditions_});
}

void Walls::reset_history() {
  for (const List* list : {&outer_, &inner_})
    executor_.fill(list->values.data(), 0xFF, list->links.items.count * sizeof(float));
  step_sums_.fill_bytes(0);
}

void Walls::rotate_sums(int steps) {
  current_slot_ = (current_slot_ + steps) % kSumSlots;
  conditions_.last = step_sums_.data() + (current_slot_ + 2) % kSumSlots;
  conditions_.current = step_sums_.data() + current_slot_;
  conditions_.next = step_sums_.data() + (current_slot_ + 1) % kSumSlots;
}

void Walls::sample_outlet(const FlowView& flow, bool are_given) {
  if (outlet_velocities_.size() == 0) return;
  for_each(executor_, own_.count() / grid_.cells.x,
           SampleOutlet{flow, are_given, outlet_is_open_.data(), outlet_velocities_.data(),
                        &conditions_.current->outflow, own_.first_cell() / grid_.cells.x});
  sum_over_ranks(&conditions_.current->outflow);
}

void Walls::before_step(Step& step) {
  step.ghosts = {{}, conditions_.wind.velocity(), &conditions_.current->outflow};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid_.faces.low[axis] >= min_open_kind()) step.ghosts.faces.low[axis] = grid_.faces.low[axis];
    if (grid_.faces.high[axis] >= min_open_kind()) step.ghosts.faces.high[axis] = grid_.faces.high[axis];
  }
  if (executor_.on_gpu() && step.suits_tuned_populations()) {
    step.outlet_velocities = outlet_velocities_.data();
  } else {
    sample_outlet(step.flow, false);
  }
}

void Walls::after_step(const Step& step, const FlowView& streamed) {
  if (step.outlet_velocities != nullptr) sample_outlet(streamed, true);
  const WallListPair lists = this->lists();
  // The first item clears the next step's sums, so it is launched even if there are no cells.
  const Index items =
      std::max<Index>(lists.count(), outlet_velocities_.size() > 0 || conditions_.leak_scale != 0 ? 1 : 0);
  if (uses_moments_) {
    with_format<Fixed>(streamed, [&](auto value, auto dimensions) {
      accumulate(executor_, items, RecomputeWallMoments<decltype(value), dimensions()>{{step}, conditions_, lists},
                 &conditions_.current->leak.units);
    });
  } else {
    with_format<Half>(streamed, [&](auto value, auto /*dimensions*/) {
      using T = decltype(value);
      const Populations<T> populations = streamed.populations<T>();
      const int threads_per_cell = executor_.on_gpu() && items < 1 << 20 ? 5 : 1;
      for_each(executor_, items * threads_per_cell,
               ComputeBoundaryValues<T>{populations, conditions_, lists, threads_per_cell});
      for_each(executor_, lists.count() * threads_per_cell + own_open_.count,
               StoreBoundaryValues<T>{populations, conditions_, lists, threads_per_cell,
                                      open_cells_.data() + own_open_.first, streamed.step});
    });
  }
  if (conditions_.leak_scale != 0) sum_over_ranks(&conditions_.current->leak);
  rotate_sums(1);
  has_loads_ = true;
}

void Walls::list_state(StateVisitor& visitor) {
  voxeliser_.list_state(visitor);
  has_loads_ = has_loads_ || visitor.overwrites();
  if (visitor.overwrites() && voxeliser_.has_background()) make_all_lists();
  openings_.list_state(visitor);
  for (List* list : {&outer_, &inner_}) {
    gather_values(*list, list->values);
    if (!is_modelled_) continue;
    gather_values(*list, list->slips);
    visitor.array(list == &outer_ ? "outer_slips" : "inner_slips", list->slips.data(), list->slips.count);
  }
  visitor.array("outer_held", outer_.values.data(),
                voxeliser_.has_background() ? outer_.values.count : outer_.links.items.count);
  visitor.array("inner_links", inner_.values.data(), inner_.values.count);
  visitor.visit({"leak", Element::Int64, &step_sums_.data()[(current_slot_ + 2) % kSumSlots].leak, 1, false});
}

void Walls::add_loads_to(LoadSums& sums, const BlockRegion& region) const {
  sums.add(conditions_, {inner_.view(), voxeliser_.has_background() ? outer_.view() : WallList{}}, bodies(), region);
}

std::vector<Load> Walls::loads() const {
  add_loads_to(load_sums_, {.owned = {{}, grid_.cells}});
  return load_sums_.take_values();
}

double Walls::delayed_mass() const {
  const auto mass_of = [&](const List& list) {
    return merged(executor_, reduce(executor_, list.own.count, SumLinks{list.view(), grid_.dimensions}))
        .delayed_mass.value();
  };
  return mass_of(outer_) + mass_of(inner_);
}

}  // namespace dynascope::fluid
