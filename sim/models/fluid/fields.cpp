#include "sim/models/fluid/fields.h"
#include "kernels/core/error.h"
#include "kernels/fluid/blocks.h"

namespace dynascope::fluid {
namespace {

constexpr int kAveraged = 5;

// The points whose cells belong to this rank.
Slab own_points(const Lattice& lattice, const Subsampling& subsampling) {
  const Slab& cells = lattice.own();
  const Slab all(subsampling.points(), cells.axis);
  if (cells.is_whole()) return all;
  if (min_layers(lattice.executor(), cells) <
      2 * subsampling.stride + (subsampling.box.cells == subsampling.cells ? 0 : kGhostLayers))
    throw InputError("field_stride leaves some ranks no points. Lower it, or use fewer ranks");
  const auto first_from = [&](int layer) {
    layer = max(layer - subsampling.box.corner[cells.axis], 0);
    return min(ceil_div(layer + subsampling.stride - subsampling.stride / 2, subsampling.stride) - 1, all.past);
  };
  return all.part(first_from(cells.first), first_from(cells.past));
}

}  // namespace

Fields::Fields(Lattice& lattice, Subsampling subsampling, const GridShape& grid)
    : lattice_(lattice),
      executor_(lattice.executor()),
      subsampling_(subsampling),
      grid_(grid),
      own_(own_points(lattice, subsampling)),
      halo_(executor_, own_),
      velocity_(executor_),
      scratch_(executor_),
      averages_(executor_) {}

double Fields::bytes_needed(const Subsampling& subsampling, bool with_averages) {
  constexpr int kWorking = 6;
  constexpr int kWritten = 10;
  return static_cast<double>(cell_count(subsampling.points())) * sizeof(float) *
         (kWorking + kWritten + (with_averages ? 2 * kAveraged : 0));
}

BoxList Fields::boxes_around(Near near, int margin) const {
  BoxList boxes{grid_.points};
  if (near.size() > BoxList::kMaxBoxes) return boxes;
  const Double3 last = (grid_.points - Int3{1, 1, 1}).as<double>();
  const auto point_below = [&](Double3 position) {
    return lower_corner(upper_corner(grid_.place_of(position), {}), last).as<int>();
  };
  const Int3 reach{margin, margin, margin};
  for (const Box& box : near) {
    const Int3 low = point_below(lower_corner(box.low, box.high));
    const Int3 high = point_below(upper_corner(box.low, box.high));
    const Int3 size = lower_corner(high - low + Int3{2, 2, 2} + reach * 2, grid_.points);
    const Index past = boxes.starts[boxes.count] + cell_count(size);
    if (past > std::min<Index>(cell_count(grid_.points) * 3 / 4, std::numeric_limits<int>::max()))
      return {grid_.points};
    boxes.first[boxes.count] = boxes.wrap(low - reach);
    boxes.size[boxes.count] = size;
    boxes.starts[++boxes.count] = static_cast<int>(past);
  }
  return boxes;
}

template <class Kernel>
void Fields::write(const Kernel& kernel, const BoxList& boxes) {
  if (boxes.count == 0) return for_each_cell(executor_, own_, kernel);
  for_each_heavy(executor_, boxes.starts[boxes.count], ForEachInBoxes<Kernel>{kernel, boxes});
}

Float3* Fields::velocity(const Units& units, Near near) {
  if (velocity_.size() == 0) velocity_ = layered_buffer<Float3>(executor_, cell_count(grid_.points), own_, 1);
  if (velocity_is_current_) return velocity_.data();
  // With a margin, for differences.
  const BoxList boxes = boxes_around(near, 1);
  write(WriteVelocity{lattice_.reader(), subsampling_, static_cast<float>(units.speed), velocity_.data()}, boxes);
  halo_.add_both_ways(velocity_.data(), sizeof(Float3), 1);
  halo_.exchange();
  velocity_is_current_ = boxes.count == 0;
  return velocity_.data();
}

void Fields::clear_averages() {
  const std::size_t bytes = cell_count(grid_.points) * sizeof(float);
  averages_ = Buffer<float>(executor_);
  averages_ = layered_buffer<float>(executor_, kAveraged * cell_count(grid_.points), own_, 1,
                                    {{0, sizeof(Float3)}, {3 * bytes, sizeof(float)}, {4 * bytes, sizeof(float)}});
}

Averages Fields::averages() {
  const Index count = cell_count(grid_.points);
  if (averages_.size() == 0) clear_averages();
  return {reinterpret_cast<Float3*>(averages_.data()), averages_.data() + 3 * count, averages_.data() + 4 * count};
}

FieldView Fields::field(const std::string& name, const Units& units, Near near) {
  if (name == "velocity") return view_of(&velocity(units, near)->x, 3);
  if (name == "average_velocity") return view_of(&averages().velocity->x, 3);
  if (name == "average_pressure") return view_of(averages().pressure, 1);
  if (name == "turbulent_energy") return view_of(averages().energy, 1);
  const int components = name == "vorticity" ? 3 : 1;
  if (const Index size = cell_count(grid_.points) * components; scratch_.size() < size) {
    scratch_ = Buffer<float>(executor_);
    scratch_ = layered_buffer<float>(executor_, size, own_, 1, {{0, sizeof(float)}, {0, components * sizeof(float)}});
  }
  float* out = scratch_.data();
  const FlowReader reader = lattice_.reader();
  const BoxList boxes = boxes_around(near, 0);
  if (name.starts_with("vorticity") || name == "q_criterion") {
    using enum WriteVortexField::Measure;
    const auto scalar = name == "q_criterion" ? QCriterion : name == "vorticity_z" ? VorticityAlongZ : VorticityLength;
    const auto measure = components == 3 ? Vorticity : scalar;
    write(WriteVortexField{velocity(units, near), subsampling_, grid_.points, reader.faces, reader.voxels,
                           static_cast<float>(1 / grid_.spacing), measure, out},
          boxes);
  } else if (name == "pressure") {
    write(WritePressure{reader, subsampling_, static_cast<float>(units.pressure),
                        static_cast<float>(units.pressure_offset), out},
          boxes);
  } else if (name == "solid") {
    write(WriteSolid{reader.voxels, subsampling_, out}, boxes);
  } else if (name == "drawn") {
    write(WriteScaled{lattice_.drawn(), {lattice_.cells()}, subsampling_, 0, 1, out}, boxes);
  } else {
    write(WriteScaled{lattice_.transport()->values(units.species), reader.flow.map(), subsampling_,
                      static_cast<float>(units.scalar_offset), static_cast<float>(units.scalar_scale), out,
                      reader.voxels, static_cast<float>(units.scalar_in_solids)},
          boxes);
  }
  return view_of(out, components);
}

void Fields::add_to_averages(const Units& units) {
  if (samples_++ == 0) clear_averages();
  const Averages means = averages();
  for_each_cell(executor_, own_,
                AddToAverages{lattice_.reader(), subsampling_, static_cast<float>(units.speed),
                              static_cast<float>(units.pressure), static_cast<float>(units.pressure_offset),
                              1 / static_cast<float>(samples_), means});
}

void Fields::list_state(StateVisitor& visitor) {
  visitor.value("averaged_samples", samples_);
  if (!has_averages()) return;
  visitor.layers("average_velocity", Element::Float32, averages().velocity, own_, sizeof(Float3));
  visitor.layers("average_pressure", Element::Float32, averages().pressure, own_, sizeof(float));
  visitor.layers("turbulent_energy", Element::Float32, averages().energy, own_, sizeof(float));
}

}  // namespace dynascope::fluid
