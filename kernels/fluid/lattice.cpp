#include "kernels/fluid/lattice.h"

#include <string>

#include "kernels/core/error.h"

namespace dynascope::fluid {
namespace {

// Padding keeps the arrays out of each other's cache sets and memory channels. The sizes are measured.
Index plane_size(const Executor& executor, Int3 cells, Storage storage) {
  if (cell_count(cells) >= Index{1} << 32U)
    throw TooLargeError("a lattice holds under 2^32 cells. Lower the resolution");
  const Index whole_pages = (cell_count(cells) + 1023) / 1024 * 1024;
  if (!executor.on_gpu()) return whole_pages + 192 / value_bytes(storage);
  return whole_pages + (whole_pages >= Index{1} << 23U ? 280064 / value_bytes(storage) : 0);
}

int bytes_per_cell(Storage storage, int dimensions) {
  return (keeps_moments(storage) ? 2 : 1) * values_per_cell(storage, dimensions) * value_bytes(storage);
}

}  // namespace

Lattice::Lattice(Executor& executor, const Grid& grid, Storage storage)
    : executor_(executor),
      grid_(grid),
      flow_{nullptr, plane_size(executor, grid.cells, storage), grid.cells, grid.dimensions, storage},
      values_(executor, flow_.plane * bytes_per_cell(storage, grid.dimensions)),
      walls_(executor, grid, storage),
      drawn_(executor) {
  values_.fill_bytes(0);
  flow_.values = values_.data();
  if (keeps_moments(storage)) other_values_ = values_.data() + values_.size() / 2;
}

double Lattice::bytes_needed(const Grid& grid, Storage storage) {
  constexpr double kPerFaceCell = sizeof(WallCell) + sizeof(Index) + 5 * (sizeof(Link) + 3 * sizeof(float));
  const auto count = static_cast<double>(cell_count(grid.cells));
  double face_cells = 0;
  for (int axis = 0; axis < 3; ++axis) face_cells += grid.faces.periodic(axis) ? 0 : 2 * count / grid.cells[axis];
  return count * bytes_per_cell(storage, grid.dimensions) + face_cells * kPerFaceCell;
}

void Lattice::start(Wind stream, float vortex) {
  for_each_cell(executor_, cells(), StartFlow{flow_, grid_.faces, stream, vortex});
  scale_flow(1);
}

void Lattice::set_physics(const Collision& collision, Wind wind, const Drive& drive) {
  collision_ = collision;
  drive_ = drive;
  walls_.set_wind(wind);
  // A flow that needs a model has boundary layers too thin for a form that extrapolates.
  walls_.use_central_interpolation(collision.smagorinsky == 0);
}

Scalar& Lattice::add_scalar(const ScalarWalls& walls) { return scalar_.emplace(executor_, grid_, walls); }

Drive Lattice::drive() const {
  Drive drive = drive_;
  drive.scalar = scalar_ ? scalar_->values() : nullptr;
  drive.velocities = scalar_ ? scalar_->velocities() : nullptr;
  return drive;
}

void Lattice::place_body(const Pose& pose) {
  pose_ = pose;
  still_solids();
  walls_.place(pose_, drawing_);
  still_solids();
}

void Lattice::move_body(const Pose& pose) {
  pose_ = pose;
  walls_.move(pose_, drawing_, flow_);
}

void Lattice::draw(std::span<const Capsule> capsules, bool solid) {
  for (const Capsule& capsule : capsules) {
    const CellBox box = capsule.within(cells());
    if (cell_count(box.cells) == 0 || (!solid && drawn() == nullptr)) continue;
    const Int3 last = box.corner + box.cells - Int3{1, 1, 1};
    if (drawn() == nullptr) drawing_ = {nullptr, box.corner, last};
    drawn_.grow_to(cell_count(cells()));
    drawing_ = {drawn(), lower_corner(drawing_.low, box.corner), upper_corner(drawing_.high, last)};
    for_each_cell(executor_, box.cells,
                  PaintCapsule<float>{capsule, box.corner, cells(), solid ? 1.0F : 0.0F, drawn_.data(), nullptr});
  }
  place_body(pose_);
}

void Lattice::still_solids() {
  if (walls_.solid_cells() > 0) for_each_cell(executor_, cells(), ScaleFlow{flow_, walls_.voxels(), 1});
}

void Lattice::scale_flow(float factor) {
  walls_.forget();
  if (factor == 1) return still_solids();
  for_each_cell(executor_, cells(), ScaleFlow{flow_, walls_.voxels(), factor});
}

void Lattice::advance(Index steps) {
  for (Index i = 0; i < steps; ++i) step();
}

void Lattice::step() {
  Step step{flow_, other_values_, collision_, drive()};
  const bool of_moments = keeps_moments(flow_.storage);
  walls_.before_step(step);
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) (of_moments ? step_moments_cuda : step_populations_cuda)(executor_, step);
  }
  if (!executor_.on_gpu()) (of_moments ? step_moments_cpu : step_populations_cpu)(executor_, step);
  if (of_moments) {
    std::swap(flow_.values, other_values_);
  } else {
    flow_.layout = flow_.layout == Layout::Settled ? Layout::Departing : Layout::Settled;
  }
  flow_.step = static_cast<std::uint32_t>(++steps_);
  walls_.after_step(step, flow_);
  if (scalar_) scalar_->step(walls_.voxels());
}

void Lattice::list_drawing(StateVisitor& visitor) {
  Index count = drawn_.size();
  visitor.value("drawn_cells", count);
  if (count == 0) return;
  drawn_.grow_to(cell_count(cells()));
  visitor.array("drawn", drawn_.data(), drawn_.size());
  Index low = cell_index(cells(), drawing_.low);
  Index high = cell_index(cells(), drawing_.high);
  visitor.value("drawn_from", low);
  visitor.value("drawn_to", high);
  drawing_ = {drawn(), cell_at(cells(), low), cell_at(cells(), high)};
  if (visitor.overwrites()) walls_.place(pose_, drawing_);
}

// Values of 16 bits are listed in pairs, as words. An odd one is paired with the padding, which is zero.
void Lattice::list_values(StateVisitor& visitor) {
  const int bytes = value_bytes(flow_.storage);
  char* next = static_cast<char*>(flow_.values);
  const auto list = [&](const std::string& name, int width) {
    const Index words = (cell_count(cells()) * width * bytes + 3) / 4;
    visitor.visit({name, bytes == 4 ? Element::Float32 : Element::Int32, next, words, false});
    next += flow_.plane * width * bytes;
  };
  if (keeps_moments(flow_.storage)) {
    list("moments_flat", 4);
    list("moments_normal", 2);
    if (grid_.dimensions == 3) list("moments_deep", 4);
    return;
  }
  if (flow_.layout == Layout::Departing) {
    with_format<Half>(flow_, [&](auto value, auto dimensions) {
      for_each_cell(executor_, cells(), Settle<decltype(value)>{flow_.populations<decltype(value)>(), dimensions()});
    });
    flow_.layout = Layout::Settled;
  }
  for (int i = 0; i < directions_in(grid_.dimensions); ++i) list("population_" + std::to_string(i), 1);
}

void Lattice::list_state(StateVisitor& visitor) {
  visitor.value("lattice_steps", steps_);
  flow_.step = static_cast<std::uint32_t>(steps_);
  list_drawing(visitor);
  list_values(visitor);
  walls_.list_state(visitor);
  if (scalar_) visitor.array("scalar", scalar_->values(), cell_count(cells()));
}

FlowSummary Lattice::summary() const { return reduce_flow(executor_, reader(), SummariseFlow{}); }

}  // namespace dynascope::fluid
