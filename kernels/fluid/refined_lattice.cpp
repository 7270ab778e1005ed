#include "kernels/fluid/refined_lattice.h"

#include <algorithm>
#include <ranges>

namespace dynascope::fluid {
namespace {

// Under a child, a parent needs only its rim to step. The rest is copied once in this many of its steps.
constexpr Index kWholeRestrictionInterval = 16;

Int3 level_cells_of(const LatticeGrid& root, int level) {
  return {root.cells.x << level, root.cells.y << level, root.dimensions == 2 ? 1 : root.cells.z << level};
}

CellBox halved(const CellBox& box) {
  return {{box.corner.x / 2, box.corner.y / 2, box.corner.z / 2},
          {ceil_div(box.cells.x, 2), ceil_div(box.cells.y, 2), ceil_div(box.cells.z, 2)}};
}

CellBox in_parent(const CellBox& box, const RefinedLattice::Block& child, const RefinedLattice::Block& parent) {
  const CellBox coarse = halved({box.corner + child.plan.box.corner, box.cells});
  return {coarse.corner - parent.plan.box.corner, coarse.cells};
}

// The corner of whichever is the child, in the other's cells.
Int3 offset_between(const RefinedLattice::Block& one, const RefinedLattice::Block& other) {
  return (one.plan.level < other.plan.level ? in_parent({}, other, one) : in_parent({}, one, other)).corner;
}

Wind wind_in(const BlockRegion& region, Wind wind) {
  wind.widths = wind.widths * (1 / static_cast<float>(region.stride()));
  wind.corner = region.corner.as<float>();
  return wind;
}

std::vector<Capsule> capsules_in(const BlockRegion& region, std::span<const Capsule> capsules) {
  std::vector<Capsule> own;
  for (const Capsule& capsule : capsules)
    own.push_back({region.from_finest(capsule.from), region.from_finest(capsule.to), capsule.radius / region.stride()});
  return own;
}

BlockView view_of(const Lattice& lattice) {
  const Eddies* eddies = lattice.eddies();
  const FlowReader reader = lattice.reader();
  return {lattice.grid(),
          reader.flow,
          reader.voxels,
          lattice.own(),
          eddies != nullptr ? eddies->cells() : nullptr,
          eddies != nullptr ? eddies->times() : nullptr,
          lattice.collision().relaxation_time,
          reader.body_force.force};
}

}  // namespace

LatticeGrid grid_of(const LatticeGrid& root, const BlockPlan& block) {
  LatticeGrid grid{block.box.cells, root.dimensions, root.faces, root.is_sparse};
  for (int axis = 0; axis < root.dimensions; ++axis) {
    if (block.box.corner[axis] > 0) grid.faces.low[axis] = Boundary::Open;
    if (block.box.corner[axis] + block.box.cells[axis] < root.cells[axis] << block.level)
      grid.faces.high[axis] = Boundary::Open;
  }
  return grid;
}

RefinedLattice::Block::Block(Executor& executor, const LatticeGrid& root, const BlockPlan& planned, int levels,
                             Storage storage)
    : plan(planned),
      level_cells(level_cells_of(root, plan.level)),
      lattice(executor, grid_of(root, plan), storage),
      region{plan.box.corner, Int3{1, 1, root.dimensions - 2} * (levels - 1 - plan.level), inset(kUnownedLayers)},
      holes(executor) {}

CellBox RefinedLattice::Block::inset(int layers) const {
  CellBox box{{}, plan.box.cells};
  for (int axis = 0; axis < 3; ++axis) {
    box.corner[axis] = plan.box.corner[axis] > 0 ? layers : 0;
    const bool is_inside = plan.box.corner[axis] + plan.box.cells[axis] < level_cells[axis];
    box.cells[axis] = std::max(box.cells[axis] - box.corner[axis] - (is_inside ? layers : 0), 0);
  }
  return box;
}

RefinedLattice::RefinedLattice(Executor& executor, const LatticeGrid& root, std::span<const BlockPlan> plans,
                               Storage storage)
    : staged_(executor), load_sums_(executor) {
  for (const BlockPlan& plan : plans) blocks_.emplace_back(executor, root, plan, plans.back().level + 1, storage);
  for (int i = 0; Block & block : blocks_) {
    std::vector<CellBox> holes;
    for (const Block& child : blocks_) {
      if (child.plan.parent == i) holes.push_back(in_parent(child.region.owned, child, block));
    }
    block.holes.assign(holes);
    block.region.holes = block.holes.data();
    block.region.hole_count = static_cast<int>(holes.size());
    ++i;
  }
}

template <class Source, class Store>
void RefinedLattice::pass(const Source& sample, const Store& store, const Shell& cells) {
  using Passed = typename Store::Passed;
  const auto run = [&](TransferPhase phase) {
    for_each(executor(), cells.count(),
             Transfer<Source, Store>{sample, store, cells, phase, reinterpret_cast<Passed*>(staged_.data())});
  };
  if (root().own().is_whole()) return run(TransferPhase::Both);
  staged_.resize(cells.count() * sizeof(Passed));
  run(TransferPhase::Sample);
  std::vector<char> all = staged_.to_host();
  executor().communicator()->combine(all.data(), all.size());
  staged_.buffer.assign(all);
  run(TransferPhase::Store);
}

template <template <class, int> class Source>
void RefinedLattice::transfer(Block& from, Block& to, const Shell& cells) {
  const Int3 offset = offset_between(from, to);
  from.lattice.share_halo();
  with_format<Fixed>(root().reader().flow, [&](auto value, auto dimensions) {
    using T = decltype(value);
    pass(Source<T, dimensions()>{view_of(from.lattice), offset}, StoreFlow<T, dimensions()>{view_of(to.lattice)},
         cells);
  });
  transfer_species(from, to, cells);
}

void RefinedLattice::transfer_species(Block& from, Block& to, const Shell& cells) {
  const bool descends = from.plan.level < to.plan.level;
  const Int3 offset = offset_between(from, to);
  for (int i = 0; root().transport() != nullptr && i < root().transport()->count(); ++i) {
    pass(SampleSpecies{view_of(from.lattice), offset, descends, from.lattice.transport()->values(i)},
         StoreSpecies{view_of(to.lattice), to.lattice.transport()->values(i)}, cells);
  }
}

void RefinedLattice::restrict_to_parent(Block& child, bool is_whole) {
  Block& parent = blocks_[child.plan.parent];
  const CellBox owned = in_parent(child.region.owned, child, parent);
  const CellBox within_rim = in_parent(child.inset(kUnownedLayers + 2 * Eddies::kReach), child, parent);
  transfer<FromChildren>(child, parent,
                         {owned, is_whole || cell_count(within_rim.cells) == 0 ? CellBox{owned.corner} : within_rim});
}

void RefinedLattice::step() {
  const auto is_due = [&](const Block& block) { return steps_ % block.region.stride() == 0; };
  for (Block& block : blocks_) {
    if (block.region.stride() > 1 && is_due(block) &&
        !std::ranges::equal(std::as_bytes(std::span(block.poses)), std::as_bytes(std::span(poses_))))
      send_poses(block, false);
  }
  for (Block& block : blocks_ | std::views::drop(1) | std::views::reverse) {
    const Block& parent = blocks_[block.plan.parent];
    if (is_due(parent)) restrict_to_parent(block, steps_ % (kWholeRestrictionInterval * parent.region.stride()) == 0);
  }
  for (Block& block : blocks_ | std::views::drop(1)) {
    if (Block& parent = blocks_[block.plan.parent]; is_due(parent))
      transfer<FromParent>(parent, block, {block.inset(0), block.inset(kGhostLayers)});
  }
  for (Block& block : blocks_) {
    if (is_due(block)) block.lattice.advance(1);
  }
  ++steps_;
}

void RefinedLattice::start(Wind stream, float vortex, bool with_stress) {
  for (Block& block : blocks_) {
    block.lattice.start(wind_in(block.region, stream), vortex, with_stress);
    if (vortex != 0 && block.plan.level > 0) transfer<FromParent>(blocks_[block.plan.parent], block, {block.inset(0)});
  }
}

void RefinedLattice::set_physics(const Collision& collision, Wind wind, const BodyForce& body_force) {
  for (Block& block : blocks_) {
    Collision own = collision;
    BodyForce own_force = body_force;
    if (const auto stride = static_cast<float>(block.region.stride()); stride > 1) {
      own.viscosity /= stride;
      own.relaxation_time = 0.5F + 3 * own.viscosity;
      own.even_rate = 1 / own.relaxation_time;
      own_force.force *= stride;
      own_force.buoyancy *= stride;
      own_force.reference_slope *= stride;
    }
    own_force.reference_value +=
        body_force.reference_slope * static_cast<float>(block.region.to_finest({})[body_force.up]);
    block.lattice.set_physics(own, wind_in(block.region, wind), own_force);
  }
}

void RefinedLattice::set_turbulence(Turbulence turbulence, float vreman_constant) {
  for (Block& block : blocks_) block.lattice.set_turbulence(turbulence, vreman_constant);
}

void RefinedLattice::add_species(std::span<const float> initial) {
  for (Block& block : blocks_) block.lattice.add_species(initial, block.region);
}

void RefinedLattice::refine_species() {
  for (Block& block : blocks_ | std::views::drop(1)) {
    blocks_[block.plan.parent].lattice.share_halo();
    transfer_species(blocks_[block.plan.parent], block, {block.inset(0)});
  }
}

void RefinedLattice::set_species(std::span<const Species> all, int interval) {
  for (Block& block : blocks_) {
    block.lattice.transport()->set_interval(interval);
    const CellBox inner = block.inset(1);
    for (int i = 0; Species own : all) {
      own.diffusivity /= static_cast<float>(block.region.stride());
      own.streaks = {inner.corner.x == 0 ? own.streaks.count : 0, block.plan.box.corner, block.level_cells};
      for (int axis = 0; axis < 3; ++axis) {
        if (inner.corner[axis] > 0) own.low[axis] = {};
        if (inner.corner[axis] + inner.cells[axis] < block.plan.box.cells[axis]) own.high[axis] = {};
      }
      block.lattice.transport()->set_species(i++, own);
    }
  }
}

void RefinedLattice::paint(int species, std::span<const Capsule> capsules, float value) {
  for (Block& block : blocks_) block.lattice.transport()->paint(species, capsules_in(block.region, capsules), value);
}

void RefinedLattice::set_gusts(Gusts gusts) {
  for (Block& block : blocks_) {
    gusts.cell = static_cast<float>(block.region.stride());
    if (steps_ % block.region.stride() == 0) block.lattice.set_gusts(gusts);
  }
}

void RefinedLattice::set_transpiration(Wind through) {
  for (Block& block : blocks_) block.lattice.set_transpiration(wind_in(block.region, through));
}

void RefinedLattice::scale_flow(float factor) {
  for (Block& block : blocks_) block.lattice.scale_flow(factor);
}

void RefinedLattice::set_shapes(const mesh::SceneShapes& shapes) {
  has_new_shapes_ = true;
  for (Block& block : blocks_) {
    if (block.region.stride() == 1) {
      block.lattice.set_shapes(shapes);
      continue;
    }
    mesh::SceneShapes own = shapes;
    for (mesh::Shape* shape : {&own.moving, &own.fixed, &own.vessels}) {
      for (Double3& p : shape->vertices) p = p * (1.0 / block.region.stride());
    }
    block.lattice.set_shapes(own);
  }
}

void RefinedLattice::set_motions(const std::vector<RigidVelocity<float>>& motions) {
  motions_ = motions;
  for (Block& block : blocks_) {
    std::vector<RigidVelocity<float>> own = motions;
    for (RigidVelocity<float>& motion : own) {
      motion.centre = block.region.from_finest(motion.centre);
      motion.angular = motion.angular * static_cast<float>(block.region.stride());
    }
    block.lattice.set_motions(own);
  }
}

void RefinedLattice::send_poses(Block& block, bool are_placed) {
  if (!are_placed) block.poses = poses_;
  std::vector<Pose> own = block.poses;
  for (Pose& pose : own) {
    pose.translation = block.region.from_finest(pose.translation);
    // A flat grid cuts through the bodies at z = 0 on every level.
    if (root().grid().dimensions == 2) pose.translation.z /= block.region.stride();
  }
  are_placed ? block.lattice.place_bodies(own) : block.lattice.move_bodies(own);
}

void RefinedLattice::place_bodies(const std::vector<Pose>& poses) {
  poses_ = poses;
  has_new_shapes_ = false;
  for (Block& block : blocks_) {
    block.poses = poses;
    send_poses(block, true);
  }
}

void RefinedLattice::move_bodies(const std::vector<Pose>& poses) {
  poses_ = poses;
  for (Block& block : blocks_) {
    if (block.region.stride() == 1 || has_new_shapes_) send_poses(block, false);
  }
  has_new_shapes_ = false;
}

void RefinedLattice::clear_solids_of(const RefinedLattice& other) {
  for (std::size_t i = 0; i < blocks_.size(); ++i) blocks_[i].lattice.clear_solids_of(other.blocks_[i].lattice);
}

void RefinedLattice::draw(std::span<const Capsule> capsules, bool solid) {
  for (Block& block : blocks_) block.lattice.draw(capsules_in(block.region, capsules), solid);
}

void RefinedLattice::list_state(StateVisitor& visitor) {
  if (!is_refined()) return root().list_state(visitor);
  visitor.value("finest_steps", steps_);
  for (int i = 0; Block & block : blocks_) {
    PrefixedVisitor own(visitor, "block_" + std::to_string(i++) + "_");
    if (!poses_.empty()) {
      own.visit({"poses", Element::Float64, block.poses.data(), std::ssize(poses_) * Index{sizeof(Pose) / 8}, true});
      if (visitor.overwrites()) send_poses(block, true);
    }
    block.lattice.list_state(own);
  }
}

void RefinedLattice::add_loads_to(LoadSums& sums) const {
  for (const Block& block : blocks_) block.lattice.walls().add_loads_to(sums, block.region);
}

std::vector<Load> RefinedLattice::loads() const {
  add_loads_to(load_sums_);
  return load_sums_.take_values();
}

FlowSummary RefinedLattice::summary(const Block& block) const {
  FlowSummary own = reduce_flow(executor(), block.lattice.reader(), SummariseFlow{is_refined(), block.region});
  own.fastest = upper_corner(block.region.to_finest(own.fastest.as<double>()), {}).as<int>();
  if (block.plan.level > 0) own.speed_squared = own.streamwise = own.density = 0;
  return own;
}

FlowSummary RefinedLattice::summary() const {
  FlowSummary all;
  for (const Block& block : blocks_) all.merge(summary(block));
  return all;
}

}  // namespace dynascope::fluid
