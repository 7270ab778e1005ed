#include "kernels/fluid/lattice.h"

#include <ranges>
#include <string>

#include "kernels/core/error.h"

namespace dynascope::fluid {
namespace {

// Padding keeps the arrays out of each other's cache sets and memory channels. The sizes are measured.
Index plane_size(const Executor& executor, Index cells, Storage storage) {
  const Index whole_pages = (cells + 1023) / 1024 * 1024;
  if (!executor.on_gpu()) return whole_pages + 192 / value_bytes(storage);
  return whole_pages + (whole_pages >= Index{1} << 23U ? 280064 / value_bytes(storage) : 0);
}

int bytes_per_cell(Storage storage, int dimensions) {
  return (keeps_moments(storage) ? 2 : 1) * values_per_cell(storage, dimensions) * value_bytes(storage);
}

// The arrays of one copy of the state, in the order in which list_values() names them.
std::vector<ArrayPlace> arrays_of(const FlowView& flow) {
  std::vector<int> widths(directions_in(flow.dimensions), 1);
  if (keeps_moments(flow.storage)) widths = flow.dimensions == 3 ? std::vector{4, 2, 4} : std::vector{4, 2};
  std::vector<ArrayPlace> arrays;
  for (std::size_t offset = 0; const int width : widths) {
    arrays.push_back({offset, static_cast<std::size_t>(width) * value_bytes(flow.storage)});
    offset += flow.plane * arrays.back().cell_bytes;
  }
  return arrays;
}

Buffer<char> values_for(Executor& executor, const FlowView& flow, const Slab& own) {
  const Index bytes = flow.plane * bytes_per_cell(flow.storage, flow.dimensions);
  std::vector<ArrayPlace> arrays = arrays_of(flow);
  for (const ArrayPlace& array : keeps_moments(flow.storage) ? arrays_of(flow) : std::vector<ArrayPlace>())
    arrays.push_back({array.offset + bytes / 2, array.cell_bytes});
  // Two halo layers: in the swapped layout, a halo cell's populations lie one layer further out.
  return layered_buffer<char>(executor, bytes, own, 2, arrays);
}

}  // namespace

Lattice::Lattice(Executor& executor, const LatticeGrid& grid, Storage storage)
    : executor_(executor),
      grid_(grid),
      stored_(executor, grid),
      own_(stored_.own()),
      halo_(executor, own_),
      flow_{nullptr, 0, grid.cells, grid.dimensions, storage},
      values_(executor),
      walls_(executor, grid, storage),
      drawn_(executor) {
  if (cell_count(grid.cells) >= Index{1} << 32U)
    throw TooLargeError("a lattice holds under 2^32 cells. Lower the resolution");
  if (!grid.is_sparse) allocate();
}

void Lattice::allocate() {
  flow_.offsets = stored_.map().offsets;
  flow_.plane = plane_size(executor_, stored_.count(), storage());
  values_ = values_for(executor_, flow_, own_);
  flow_.values = values_.data();
  if (keeps_moments(storage())) other_values_ = values_.data() + values_.size() / 2;
}

double Lattice::bytes_needed(const LatticeGrid& grid, Storage storage, double stored_share) {
  constexpr double kPerFaceCell = sizeof(WallCell) + sizeof(Index) + 5 * (sizeof(Link) + 3 * sizeof(float));
  const auto count = static_cast<double>(cell_count(grid.cells));
  double face_cells = 0;
  for (int axis = 0; axis < 3; ++axis) face_cells += grid.faces.periodic(axis) ? 0 : 2 * count / grid.cells[axis];
  // A sparse lattice has no fluid at its faces, but its walls have about as many cells.
  return count * stored_share * bytes_per_cell(storage, grid.dimensions) + face_cells * kPerFaceCell;
}

void Lattice::start(Wind stream, float vortex, bool with_stress) {
  // The stress is -tau / 3 times the shear before a collision. Moments are stored after it.
  const float time = collision_.relaxation_time - (keeps_moments(flow_.storage) ? 1.0F : 0.0F);
  const float stress_per_shear = with_stress && stream.is_parabolic ? -time / 3 : 0;
  for_each_cell(executor_, own_, InitialiseFlow{flow_, stream, vortex, stress_per_shear});
  scale_flow(1);
}

void Lattice::set_physics(const Collision& collision, Wind wind, const BodyForce& body_force) {
  collision_ = collision;
  body_force_ = body_force;
  walls_.set_wind(wind);
  // Where a subgrid model is needed, boundary layers are too thin for the central form, which extrapolates.
  walls_.use_central_interpolation(collision.smagorinsky == 0 && !eddies_);
}

void Lattice::set_turbulence(Turbulence turbulence, float vreman_constant) {
  const EddyModel model{collision_.viscosity, vreman_constant};
  if (turbulence != (eddies_ ? eddies_->turbulence() : Turbulence::Smagorinsky)) {
    eddies_.reset();
    if (turbulence != Turbulence::Smagorinsky) eddies_.emplace(executor_, grid_, stored_, turbulence, model);
    walls_.use_wall_model(turbulence == Turbulence::WallModel);
    walls_.use_central_interpolation(collision_.smagorinsky == 0 && !eddies_);
    walls_changed_ = 1;
  }
  if (eddies_) eddies_->set_model(model);
}

Transport& Lattice::add_species(std::span<const float> initial, const BlockRegion& region) {
  walls_.use_normals();
  return transport_.emplace(executor_, grid_, stored_, region, initial);
}

BodyForce Lattice::body_force() const {
  BodyForce body_force = body_force_;
  if (!transport_) return body_force;
  body_force.scalar = body_force.buoyancy != 0 ? transport_->values(0) : nullptr;
  body_force.velocities = transport_->is_due(steps_) ? transport_->velocities() : nullptr;
  body_force.velocity_plane = transport_->plane();
  return body_force;
}

void Lattice::place_bodies(std::vector<Pose> poses) {
  poses_ = std::move(poses);
  zero_solid_cells(walls_);
  walls_.place(poses_, mask_);
  walls_changed_ = 1;
  if (values_.size() == 0) {
    stored_.keep(walls_.vessel_voxels());
    allocate();
  }
  zero_solid_cells(walls_);
}

void Lattice::move_bodies(std::vector<Pose> poses) {
  poses_ = std::move(poses);
  share_halo();
  walls_.move(poses_, mask_, flow_);
  if (transport_) transport_->refill(walls_);
  walls_changed_ = 1;
}

void Lattice::draw(std::span<const Capsule> capsules, bool solid) {
  for (const Capsule& capsule : capsules) {
    const CellBox box = capsule.within(cells());
    if (cell_count(box.cells) == 0 || (!solid && drawn() == nullptr)) continue;
    const Int3 last = box.corner + box.cells - Int3{1, 1, 1};
    if (drawn() == nullptr) mask_ = {nullptr, box.corner, last};
    drawn_.grow_to(cell_count(cells()));
    mask_ = {drawn(), lower_corner(mask_.low, box.corner), upper_corner(mask_.high, last)};
    for_each_cell(executor_, box.cells,
                  PaintCapsule<float>{capsule, box.corner, cells(), solid ? 1.0F : 0.0F, drawn_.data(), nullptr});
  }
  place_bodies(poses_);
}

void Lattice::clear_solids_of(const Lattice& other) {
  zero_solid_cells(other.walls_);
  walls_.reset_history();
  executor_.wait();
}

void Lattice::zero_solid_cells(const Walls& walls) {
  if (walls.solid_cells() > 0) for_each_cell(executor_, own_, ScaleFlow{flow_, walls.voxels(), 1});
}

void Lattice::scale_flow(float factor) {
  walls_.reset_history();
  if (factor == 1) return zero_solid_cells(walls_);
  for_each_cell(executor_, own_, ScaleFlow{flow_, walls_.voxels(), factor});
  openings().scale_flow(factor);
  if (eddies_) eddies_->scale(factor);
  walls_changed_ = 1;
}

std::vector<OpeningSums> Lattice::measure_openings() {
  share_halo();
  return openings().measure({reader(), own_});
}

void Lattice::advance(Index steps) {
  for (Index i = 0; i < steps; ++i) step();
}

void Lattice::update_eddies() {
  const bool is_due = steps_ % kEddyInterval == 0;
  if (!is_due && walls_changed_ == 0) return;
  walls_changed_ = 0;
  if (!own_.is_whole()) {
    add_moments_to_halo(Eddies::kReach);
    halo_.exchange();
  }
  is_due ? eddies_->step(flow_, walls_) : eddies_->follow_walls(flow_, walls_);
}

void Lattice::add_moments_to_halo(int depth) {
  for (const ArrayPlace& array : arrays_of(flow_))
    halo_.add_both_ways(static_cast<char*>(flow_.values) + array.offset, array.cell_bytes, depth);
}

void Lattice::add_arrivals_to_halo(Layout layout, int direction, int sign, int offset) {
  const bool is_natural = layout == Layout::Natural;
  const Index bytes = value_bytes(flow_.storage);
  halo_.add(static_cast<char*>(flow_.values) + flow_.plane * bytes * (is_natural ? direction : opposite(direction)),
            bytes, sign, offset - (is_natural ? 0 : velocity_of(direction)[own_.axis]));
}

void Lattice::share_halo() {
  if (own_.is_whole()) return;
  if (keeps_moments(flow_.storage)) add_moments_to_halo();
  for (int d = 0; d < directions_in(grid_.dimensions) && !keeps_moments(flow_.storage); ++d) {
    add_arrivals_to_halo(flow_.layout, d, 1, -1);
    add_arrivals_to_halo(flow_.layout, d, -1, 0);
  }
  halo_.exchange();
  if (transport_) transport_->share_halo();
  if (eddies_) eddies_->share_halo();
}

// Moments exchange their halo before a step. Populations are sent as soon as the outer layers have been stepped.
void Lattice::stream(Step step) {
  const bool uses_moments = keeps_moments(flow_.storage);
  const auto step_layers = [&](const Slab& layers) {
    step.layers = layers;
    if constexpr (kCudaBuilt) {
      if (executor_.on_gpu())
        return uses_moments ? step_moments_cuda(executor_, stored_, step) : step_populations_cuda(executor_, step);
    }
    (uses_moments ? step_moments_cpu : step_populations_cpu)(stored_, step);
  };
  if (own_.is_whole()) return step_layers(own_);
  if (uses_moments) {
    add_moments_to_halo();
    return halo_.overlap(1, step_layers);
  }
  for (const int layer : {own_.first, own_.past - 1}) step_layers(own_.part(layer, layer + 1));
  for (int d = 0; d < directions_in(grid_.dimensions); ++d) {
    if (const int sign = velocity_of(d)[own_.axis]; sign != 0)
      add_arrivals_to_halo(flow_.layout == Layout::Natural ? Layout::Swapped : Layout::Natural, d, sign,
                           sign > 0 ? 0 : -1);
  }
  halo_.start();
  step_layers(own_.part(own_.first + 1, own_.past - 1));
  halo_.finish();
}

void Lattice::step() {
  Step step{flow_, other_values_, collision_, body_force()};
  const bool uses_moments = keeps_moments(flow_.storage);
  if (eddies_) {
    update_eddies();
    step.eddy_times = eddies_->times();
  }
  if (!openings().empty()) {
    share_halo();
    walls_.drive_openings({reader(), own_}, steps_);
  }
  for (const PorousZone& zone : porous_zones_ | std::views::reverse)
    for_each(executor_, zone.count, ApplyPorousDrag{zone, reader(), own_, false});
  walls_.before_step(step);
  stream(step);
  if (uses_moments) {
    std::swap(flow_.values, other_values_);
  } else {
    flow_.layout = flow_.layout == Layout::Natural ? Layout::Swapped : Layout::Natural;
  }
  flow_.step = static_cast<std::uint32_t>(++steps_);
  walls_.after_step(step, flow_);
  for (const PorousZone& zone : porous_zones_)
    for_each(executor_, zone.count,
             ApplyPorousDrag{zone, {flow_, grid_.faces, walls_.voxels(), step.body_force}, own_, true});
  if (transport_) transport_->after_step(steps_ - 1, surroundings());
}

void Lattice::list_drawing(StateVisitor& visitor) {
  Index count = drawn_.size();
  visitor.value("drawn_cells", count);
  if (count == 0) return;
  drawn_.grow_to(cell_count(cells()));
  visitor.array("drawn", drawn_.data(), drawn_.size());
  Index low = cell_index(cells(), mask_.low);
  Index high = cell_index(cells(), mask_.high);
  visitor.value("drawn_from", low);
  visitor.value("drawn_to", high);
  mask_ = {drawn(), cell_at(cells(), low), cell_at(cells(), high)};
  if (visitor.overwrites()) walls_.place(poses_, mask_);
}

void Lattice::restore_natural_layout() {
  if (flow_.layout == Layout::Natural) return;
  // Half of a cell's swaps are made by its neighbours, so the halo layers take part.
  const int size = cells()[own_.axis];
  std::vector<Slab> parts = {own_};
  for (const int layer : {wrapped(own_.first - 1, size), wrapped(own_.past, size)}) {
    if (!own_.is_whole()) parts.push_back(own_.part(layer, layer + 1));
  }
  with_format<Half>(flow_, [&](auto value, auto dimensions) {
    for (const Slab& part : parts)
      for_each_cell(executor_, part,
                    RestoreNaturalLayout<decltype(value)>{flow_.populations<decltype(value)>(), dimensions()});
  });
  flow_.layout = Layout::Natural;
}

// Values of 16 bits are listed in pairs, as words. An odd one is paired with the padding, which is zero.
void Lattice::list_values(StateVisitor& visitor) {
  constexpr std::array kMoments = {"moments_flat", "moments_normal", "moments_deep"};
  restore_natural_layout();
  for (int i = 0; const ArrayPlace& array : arrays_of(flow_)) {
    visitor.layers(keeps_moments(flow_.storage) ? kMoments[i] : "population_" + std::to_string(i),
                   value_bytes(flow_.storage) == 4 ? Element::Float32 : Element::Int32,
                   static_cast<char*>(flow_.values) + array.offset, own_, static_cast<int>(array.cell_bytes));
    ++i;
  }
}

void Lattice::list_state(StateVisitor& visitor) {
  visitor.value("lattice_steps", steps_);
  flow_.step = static_cast<std::uint32_t>(steps_);
  list_drawing(visitor);
  list_values(visitor);
  walls_.list_state(visitor);
  if (transport_) transport_->list_state(visitor);
  if (!eddies_) return;
  eddies_->list_state(visitor);
  visitor.value("walls_changed", walls_changed_);
}

FlowSummary Lattice::summary() const { return reduce_flow(executor_, reader(), SummariseFlow{}); }

}  // namespace dynascope::fluid
