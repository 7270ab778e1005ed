#include "kernels/fluid/lattice.h"

#include <numbers>
#include <string>
#include <vector>

#include "kernels/core/error.h"
#include "kernels/core/launch.h"
#include "kernels/fluid/stream_collide.h"

namespace dynascope::fluid {
namespace {

// Padding keeps the nineteen arrays out of each other's cache sets and memory channels. The sizes are measured.
Index plane_size(const Executor& executor, Int3 cells) {
  if (cell_count(cells) >= Index{1} << 32U)
    throw TooLargeError("a lattice holds under 2^32 cells. Lower the resolution");
  const Index whole_pages = (cell_count(cells) + 1023) / 1024 * 1024;
  if (!executor.on_gpu()) return whole_pages + 48;
  return whole_pages + (whole_pages >= Index{1} << 23U ? 70016 : 0);
}

}  // namespace

Lattice::Lattice(Executor& executor, Int3 cells, Faces faces)
    : executor_(executor),
      faces_(faces),
      values_(executor, plane_size(executor, cells) * kDirections),
      populations_{values_.data(), plane_size(executor, cells), cells},
      drawn_(executor),
      obstacle_(executor, cells, faces, {}),
      last_sent_(executor),
      outlet_velocities_(executor, faces.high.x == Boundary::Outlet ? Index{cells.y} * cells.z : 0),
      outlet_flows_(executor, 2) {
  values_.fill_bytes(0);
  outlet_flows_.fill_bytes(0);
  last_sent_.grow_to(2 * obstacle_.cuts().size());
  last_sent_.fill_bytes(0xFF);
}

double Lattice::bytes_needed(Int3 cells) {
  const Double3 n = cells.as<double>();
  const double face_cells = n.x * n.y + n.x * n.z + n.y * n.z;
  // A body's voxels take at most one word per cell, and so does a drawing.
  return n.x * n.y * n.z * (kDirections + 2) * sizeof(float) + face_cells * 5 * (sizeof(Cut) + 2 * sizeof(float));
}

void Lattice::start(float stream, float vortex) {
  std::vector<float> waves;
  for (int axis = 0; axis < 3; ++axis) {
    const int size = cells()[axis];
    const auto angle = [&](int i) { return size > 1 ? 2 * std::numbers::pi * (i + 0.5) / size : 0.0; };
    for (int i = 0; i < size; ++i) waves.push_back(static_cast<float>(std::sin(angle(i))));
    for (int i = 0; i < size; ++i) waves.push_back(static_cast<float>(std::cos(angle(i))));
  }
  const Buffer<float> table(executor_, waves);
  StartFlow kernel{populations_, stream, vortex, {}, {}};
  const float* next = table.data();
  for (int axis = 0; axis < 3; ++axis) {
    kernel.sine[axis] = next;
    kernel.cosine[axis] = next + cells()[axis];
    next = kernel.cosine[axis] + cells()[axis];
  }
  for_each_cell(executor_, cells(), kernel);
  scale_flow(1);
  executor_.wait();
}

void Lattice::set_physics(const Collision& collision, float wind) {
  collision_ = collision;
  wind_ = wind;
}

void Lattice::set_body(std::span<const Double3> corners) {
  corners_.assign(corners.begin(), corners.end());
  place_obstacle();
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
  place_obstacle();
}

void Lattice::place_obstacle() {
  Obstacle placed(executor_, cells(), faces_, corners_, drawing_);
  scale_flow(1);
  executor_.wait();
  obstacle_ = std::move(placed);
  last_sent_.grow_to(2 * obstacle_.cuts().size());
  scale_flow(1);
}

void Lattice::scale_flow(float factor) {
  last_sent_.fill_bytes(0xFF);
  if (factor == 1 && obstacle_.solid_cells() == 0) return;
  for_each_cell(executor_, cells(), ScaleFlow{populations_, obstacle_.voxels(), factor});
}

void Lattice::advance(Index steps) {
  for (Index i = 0; i < steps; ++i) {
    stream_and_collide();
    apply_boundaries();
  }
}

void Lattice::stream_and_collide() {
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) stream_collide_cuda(executor_, populations_, collision_);
  }
  if (!executor_.on_gpu()) stream_collide_cpu(executor_, populations_, collision_);
  populations_.layout = populations_.layout == Layout::Settled ? Layout::Departing : Layout::Settled;
}

void Lattice::apply_boundaries() {
  ExactSum* flow = outlet_flows_.data() + outlet_turn_;
  outlet_turn_ = 1 - outlet_turn_;
  for_each(executor_, outlet_velocities_.size(), SampleOutlet{populations_, outlet_velocities_.data(), flow});
  for_each(executor_, obstacle_.cuts().size(),
           ApplyCuts{populations_, obstacle_.cuts().data(), last_sent_.data(), wind_, outlet_velocities_.data(), flow,
                     outlet_flows_.data() + outlet_turn_});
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
  if (!visitor.overwrites()) return;
  drawing_ = {drawn(), cell_at(cells(), low), cell_at(cells(), high)};
  place_obstacle();
}

void Lattice::list_state(StateVisitor& visitor) {
  list_drawing(visitor);
  if (populations_.layout == Layout::Departing) {
    for_each_cell(executor_, cells(), Settle{populations_});
    populations_.layout = Layout::Settled;
  }
  for (int i = 0; i < kDirections; ++i) {
    visitor.array("population_" + std::to_string(i), populations_.values + populations_.plane * i, cell_count(cells()));
  }
  visitor.array("last_sent", last_sent_.data(), 2 * obstacle_.cuts().size());
}

FlowSummary Lattice::summary() const { return reduce_cells(executor_, cells(), SummariseFlow{reader()}); }

Double3 Lattice::body_force() const {
  const auto sums = reduce(executor_, obstacle_.cuts().size(), SumBodyForce{populations_, obstacle_.cuts().data()});
  return {sums.along[0].value(), sums.along[1].value(), sums.along[2].value()};
}

void Lattice::write_velocity(Float3* out, float scale) const {
  for_each_cell(executor_, cells(), WriteVelocity{reader(), scale, out});
}

void Lattice::write_pressure(float* out, float scale) const {
  for_each_cell(executor_, cells(), WritePressure{reader(), scale, out});
}

void Lattice::write_solid(float* out) const { for_each_cell(executor_, cells(), WriteSolid{obstacle_.voxels(), out}); }

void Lattice::write_vorticity(const Float3* velocity, float spacing, Float3* out) const {
  for_each_cell(executor_, cells(),
                WriteRotation{velocity, cells(), faces_, obstacle_.voxels(), 1 / spacing, out, nullptr});
}

void Lattice::write_q_criterion(const Float3* velocity, float spacing, float* out) const {
  for_each_cell(executor_, cells(),
                WriteRotation{velocity, cells(), faces_, obstacle_.voxels(), 1 / spacing, nullptr, out});
}

}  // namespace dynascope::fluid
