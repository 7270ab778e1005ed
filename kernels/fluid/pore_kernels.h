// Creeping flow on the pore voxels alone, which are a small part of most samples.
//
// Streaming is in place, as on the full lattice (see storage.h), with indirect addressing in the swapped layout. Walls
// use half-way bounce-back. Beyond each end along x lies the sample's mirror image, with the flow in the same
// direction: so the ends are at one pressure, and need not match each other.
#pragma once

#include "kernels/fluid/field_kernels.h"

namespace dynascope::fluid {

// Between a sample's axes and the lattice's, either way, for a flow along this axis of the sample.
template <class T>
HOST_DEVICE Vec3<T> swapped_with_x(Vec3<T> v, int axis) {
  return {v[axis], axis == 1 ? v.x : v.y, axis == 2 ? v.x : v.z};
}

struct Pores {
  static constexpr std::uint32_t kNegated = 1U << 31U;  // flags a slot that is reached through a mirror plane
  float* values;
  std::uint32_t* swapped_slots;  // for each direction and pore
  Index count;
  Index plane;  // distance between two directions' arrays
  int dimensions;
  Layout layout;
  float force;

  [[nodiscard]] HOST_DEVICE std::uint32_t slot(Index pore, int direction) const {
    const auto own = static_cast<std::uint32_t>(plane * direction + pore);
    return layout == Layout::Natural || direction == 0 ? own : swapped_slots[own - plane];
  }
  static HOST_DEVICE float apply_mirror(std::uint32_t slot, float value) {
    return bit_cast<float>(bit_cast<std::uint32_t>(value) ^ (slot & kNegated));
  }
  [[nodiscard]] HOST_DEVICE float get(std::uint32_t slot) const { return apply_mirror(slot, values[slot & ~kNegated]); }
  HOST_DEVICE void set(std::uint32_t slot, float value) const { values[slot & ~kNegated] = apply_mirror(slot, value); }

  [[nodiscard]] HOST_DEVICE Sample sample(Index pore) const {
    float f[kDirections];
    UNROLL
    for (int d = 0; d < kDirections; ++d) f[d] = d < directions_in(dimensions) ? get(slot(pore, d)) : 0;
    const Moments<3, float> m(f);
    return {m.velocity + Float3{0.5F * force, 0, 0}, m.density};
  }
};

// The voxels of a sample.
struct PoreNumbers {
  static constexpr int kSolid = -1;
  const int* numbers;  // in the grid's order
  Int3 cells;
  bool has_walls;  // or else the sides are periodic

  [[nodiscard]] HOST_DEVICE int at(Int3 p) const {
    p.x = clamp(p.x, 0, cells.x - 1);
    return has_walls && !contains(cells, p) ? kSolid : numbers[cell_index(cells, wrapped(p, cells))];
  }
};

// Builds the table of slots, and starts each pore at rest: with a momentum of minus half a step's force.
struct LinkPores {
  PoreNumbers voxels;
  Pores pores;

  [[nodiscard]] HOST_DEVICE std::uint32_t source(Int3 p, int own, int direction) const {
    const Int3 c = velocity_of(direction);
    const int other = voxels.at(p - c);
    // A diagonal link between two solid voxels that share an edge is closed.
    const Int3 one = c.x != 0 ? Int3{c.x, 0, 0} : Int3{0, c.y, 0};
    const bool is_pinched = dot(c, c) == 2 && voxels.at(p - one) < 0 && voxels.at(p - c + one) < 0;
    if (other < 0 || is_pinched) return static_cast<std::uint32_t>(pores.plane * direction + own);
    if (p.x - c.x >= 0 && p.x - c.x < voxels.cells.x)
      return static_cast<std::uint32_t>(pores.plane * opposite(direction) + other);
    return static_cast<std::uint32_t>(pores.plane * direction_of({c.x, -c.y, -c.z}) + other) | Pores::kNegated;
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const int own = voxels.numbers[i];
    for (int d = 1; own >= 0 && d < directions_in(pores.dimensions); ++d) {
      pores.swapped_slots[pores.plane * (d - 1) + own] = source(p, own, d);
      pores.values[pores.plane * d + own] =
          -1.5F * weight_of(d, pores.dimensions) * static_cast<float>(component_of(d, 0)) * pores.force;
    }
  }
};

template <int Dimensions>
struct StepPores {
  Pores pores;
  Collision collision;

  HOST_DEVICE void operator()(Index i) const {
    std::uint32_t slots[kDirections];
    float f[kDirections];
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) f[d] = pores.get(slots[d] = pores.slot(i, d));
    collide<Dimensions, Scheme::Laminar>(f, collision, Float3{pores.force, 0, 0});
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) pores.set(slots[d], f[opposite(d)]);
  }
};

struct SumPores {
  struct Result {
    ExactSum velocity[3];
    ExactSum speed;
    Index diverged_cells = 0;
    HOST_DEVICE void merge(const Result& other) {
      for (int axis = 0; axis < 3; ++axis) velocity[axis].merge(other.velocity[axis]);
      speed.merge(other.speed);
      diverged_cells += other.diverged_cells;
    }
  };
  Pores pores;
  float scale;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Float3 u = pores.sample(i).velocity * scale;
    if (length(u) < 1e6F) {
      for (int axis = 0; axis < 3; ++axis) result.velocity[axis].add(u[axis]);
      result.speed.add(length(u));
    } else {
      ++result.diverged_cells;
    }
  }
};

struct WritePoreField {
  enum class Field : std::uint8_t { Velocity, Pressure, Solid };
  PoreNumbers voxels;
  Pores pores;
  Subsampling subsampling;  // in the sample's axes
  int axis;
  Field field;
  float scale;
  float* out;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Int3 cell = swapped_with_x(subsampling.cell(p), axis);
    const int pore = voxels.at(cell);
    const Sample here = pore >= 0 && field != Field::Solid ? pores.sample(pore) : Sample{};
    // The body force represents a uniform pressure gradient, which is written in solid voxels too.
    const float fall = pores.force * (static_cast<float>(voxels.cells.x - cell.x) - 0.5F);
    if (field == Field::Velocity) reinterpret_cast<Float3*>(out)[i] = swapped_with_x(here.velocity, axis) * scale;
    if (field == Field::Pressure) out[i] = (here.density / 3 + fall) * scale;
    if (field == Field::Solid) out[i] = pore < 0 ? 1 : 0;
  }
};

}  // namespace dynascope::fluid
