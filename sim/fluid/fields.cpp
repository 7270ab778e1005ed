#include "sim/fluid/fields.h"

namespace dynascope::fluid {
namespace {

constexpr int kAveraged = 5;

}  // namespace

Fields::Fields(Lattice& lattice, double spacing, Thinning thinning)
    : lattice_(lattice),
      executor_(lattice.executor()),
      thinning_(thinning),
      grid_(field_grid(thinning, spacing)),
      velocity_(executor_),
      scratch_(executor_),
      averages_(executor_) {}

double Fields::bytes_needed(const Thinning& thinning, bool with_averages) {
  constexpr int kWorking = 6;
  constexpr int kWritten = 10;
  return static_cast<double>(cell_count(thinning.points())) * sizeof(float) *
         (kWorking + kWritten + (with_averages ? 2 * kAveraged : 0));
}

template <class Kernel>
void Fields::write(const Kernel& kernel, std::span<const Double3> near, int margin) {
  if (near.empty() || near.size() > InWindows<Kernel>::kMost) return for_each_cell(executor_, grid_.points, kernel);
  const Int3 last = grid_.points - Int3{1, 1, 1};
  const Int3 reach{margin, margin, margin};
  const Int3 size = lower_corner(Int3{2, 2, 2} + reach * 2, grid_.points);
  InWindows<Kernel> windows{kernel, grid_.points, size.z};
  for (std::size_t i = 0; i < near.size(); ++i)
    windows.first[i] = lower_corner(upper_corner(grid_.place_of(near[i]), {}), last.as<double>()).as<int>() - reach;
  for_each_cell(executor_, {size.x, size.y, size.z * static_cast<int>(near.size())}, windows);
}

Float3* Fields::velocity(const Units& units, std::span<const Double3> near) {
  velocity_.make_room(cell_count(grid_.points));
  if (velocity_is_current_) return velocity_.data();
  // With a margin, for differences.
  write(WriteVelocity{lattice_.reader(), thinning_, static_cast<float>(units.speed), velocity_.data()}, near, 1);
  velocity_is_current_ = near.empty();
  return velocity_.data();
}

Averages Fields::averages() {
  const Index count = cell_count(grid_.points);
  averages_.grow_to(kAveraged * count);
  return {reinterpret_cast<Float3*>(averages_.data()), averages_.data() + 3 * count, averages_.data() + 4 * count};
}

FieldView Fields::field(const std::string& name, const Units& units, std::span<const Double3> near) {
  if (name == "velocity") return {grid_, {&velocity(units, near)->x, 3}};
  if (name == "average_velocity") return {grid_, {&averages().velocity->x, 3}};
  if (name == "average_pressure") return {grid_, {averages().pressure, 1}};
  if (name == "turbulent_energy") return {grid_, {averages().energy, 1}};
  const int components = name == "vorticity" ? 3 : 1;
  scratch_.make_room(cell_count(grid_.points) * components);
  float* out = scratch_.data();
  const FlowReader reader = lattice_.reader();
  if (name.starts_with("vorticity") || name == "q_criterion") {
    using enum WriteRotation::Measure;
    const auto measure = components == 3 ? Vorticity : name == "q_criterion" ? QCriterion : VorticityAlongZ;
    write(WriteRotation{velocity(units, near), thinning_, grid_.points, reader.faces, reader.voxels,
                        static_cast<float>(1 / grid_.spacing), measure, out},
          near);
  } else if (name == "pressure") {
    write(WritePressure{reader, thinning_, static_cast<float>(units.pressure), out}, near);
  } else if (name == "solid") {
    write(WriteSolid{reader.voxels, thinning_, out}, near);
  } else if (name == "drawn") {
    write(WriteScaled{lattice_.drawn(), thinning_, 0, 1, out}, near);
  } else {
    write(WriteScaled{reader.drive.scalar, thinning_, static_cast<float>(units.scalar_offset),
                      static_cast<float>(units.scalar_scale), out},
          near);
  }
  return {grid_, {out, components}};
}

void Fields::add_to_averages(const Units& units) {
  const Averages means = averages();
  if (samples_++ == 0) averages_.fill_bytes(0);
  for_each_cell(executor_, grid_.points,
                AddToAverages{lattice_.reader(), thinning_, static_cast<float>(units.speed),
                              static_cast<float>(units.pressure), 1 / static_cast<float>(samples_), means});
}

void Fields::list_state(StateVisitor& visitor) {
  visitor.value("averaged_samples", samples_);
  if (has_averages()) visitor.array("averages", &averages().velocity->x, kAveraged * cell_count(grid_.points));
}

}  // namespace dynascope::fluid
