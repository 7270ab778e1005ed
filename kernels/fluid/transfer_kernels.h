// Passes the flow and its species between a block and its parent. Both store moments.
//
// Pressure and velocity keep their values, since cells and steps halve together. The stress is rebuilt from the strain
// rate, which works at every relaxation time. A parent's cell is the mean of its children in both directions.
#pragma once

#include "kernels/fluid/blocks.h"
#include "kernels/fluid/eddy_kernels.h"

namespace dynascope::fluid {

struct BlockView {
  LatticeGrid grid;
  FlowView flow;
  Voxels voxels;
  Slab own;
  EddyCell* eddies;         // or null
  const float* eddy_times;  // or null
  float relaxation_time;
  float force;  // stored moments include all of a step's, and the velocity half
};

// In the units of the block that receives it. All zero leaves a cell as it is.
struct PassedCell {
  int is_valid = 0;
  float density = 0;
  Float3 velocity;
  Float3 gradient[3];  // along each axis
  EddyCell eddy{};
};

struct SourceCell {
  float density;
  Float3 velocity;
  EddyCell eddy;
};

template <class T, int Dimensions>
HOST_DEVICE SourceCell source_cell(const BlockView& block, Int3 p) {
  const auto i = static_cast<std::uint32_t>(cell_index(block.grid.cells, p));
  const CellState<float> state = block.flow.moments<T>().load(i, Dimensions).state();
  return {state.density, state.velocity - Float3{0.5F * block.force, 0, 0},
          block.eddies != nullptr ? block.eddies[i] : EddyCell{}};
}

// Quadratic interpolation from the parent. It is linear and one-sided next to a wall.
template <class T, int Dimensions>
struct FromParent {
  BlockView from;
  Int3 offset;  // of the child's corner, in the parent's cells

  [[nodiscard]] HOST_DEVICE Int3 source(Int3 p) const { return offset + Int3{p.x / 2, p.y / 2, p.z / 2}; }

  HOST_DEVICE PassedCell operator()(Int3 child) const {
    const Int3 p = source(child);
    if (from.voxels.solid(p)) return {1};
    const std::uint32_t cut = from.voxels.at(p) | from.grid.faces.cut_directions(from.grid.cells, p);
    const auto at = [&](Int3 step) { return source_cell<T, Dimensions>(from, wrapped(p + step, from.grid.cells)); };
    const SourceCell own = at({});
    PassedCell passed{1, own.density, own.velocity, {}, own.eddy};
    Int3 side;
    SourceCell near[Dimensions];
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      side[axis] = child[axis] % 2 * 2 - 1;
      const bool has_near = !has_direction(cut, direction_along(axis, side[axis]));
      const bool has_far = !has_direction(cut, direction_along(axis, -side[axis]));
      near[axis] = has_near ? at(unit_step(axis) * side[axis]) : own;
      const SourceCell far = has_far ? at(unit_step(axis) * -side[axis]) : own;
      const bool has_both = has_near && has_far;
      // To a quarter of a cell from the centre.
      const float weight = has_both ? 0.125F : 0.25F;
      const Float3 slope = (near[axis].velocity - far.velocity) * weight;
      const Float3 bend = has_both ? (near[axis].velocity - own.velocity) + (far.velocity - own.velocity) : Float3{};
      passed.density += (near[axis].density - far.density) * weight;
      passed.velocity = passed.velocity + slope;
      passed.gradient[axis] = (slope * 2 + bend * 0.125F) * static_cast<float>(side[axis]);
      passed.eddy.working +=
          0.25F * minmod(near[axis].eddy.working - own.eddy.working, own.eddy.working - far.eddy.working);
      passed.eddy.distance += (near[axis].eddy.distance - far.eddy.distance) * weight;
    }
    UNROLL
    for (int a = 0; a < (Dimensions == 3 ? 3 : 1); ++a) {
      const int b = (a + 1) % Dimensions;
      const std::uint32_t towards = directions_towards(a, side[a]) | directions_towards(b, side[b]);
      if ((cut & towards) != 0) continue;
      const SourceCell corner = at(unit_step(a) * side[a] + unit_step(b) * side[b]);
      const Float3 twist = (corner.velocity - near[a].velocity) - (near[b].velocity - own.velocity);
      passed.density += ((corner.density - near[a].density) - (near[b].density - own.density)) * (1.0F / 16);
      passed.velocity = passed.velocity + twist * (1.0F / 16);
      passed.gradient[a] = passed.gradient[a] + twist * (0.125F * static_cast<float>(side[a]));
      passed.gradient[b] = passed.gradient[b] + twist * (0.125F * static_cast<float>(side[b]));
    }
    passed.eddy = {2 * passed.eddy.working, clamp(2 * passed.eddy.distance, 1e-3F, kFarFromWalls)};
    return passed;
  }
};

// The mean of a cell's children, unless one is solid.
template <class T, int Dimensions>
struct FromChildren {
  BlockView from;
  Int3 offset;  // as in FromParent

  [[nodiscard]] HOST_DEVICE Int3 source(Int3 p) const { return (p - offset) * 2; }

  HOST_DEVICE PassedCell operator()(Int3 parent) const {
    constexpr float kShare = 1.0F / (1 << Dimensions);
    PassedCell passed{1};
    UNROLL
    for (int corner = 0; corner < 1 << Dimensions; ++corner) {
      const Int3 half{corner % 2, corner / 2 % 2, corner / 4};
      if (from.voxels.solid(source(parent) + half)) return {};
      const SourceCell child = source_cell<T, Dimensions>(from, source(parent) + half);
      passed.density += kShare * child.density;
      passed.velocity = passed.velocity + child.velocity * kShare;
      passed.eddy = {passed.eddy.working + 0.5F * kShare * child.eddy.working,
                     passed.eddy.distance + 0.5F * kShare * child.eddy.distance};
      UNROLL
      for (int axis = 0; axis < Dimensions; ++axis)
        passed.gradient[axis] = passed.gradient[axis] + child.velocity * (half[axis] == 1 ? 4 * kShare : -4 * kShare);
    }
    return passed;
  }
};

template <class T, int Dimensions>
struct StoreFlow {
  using Passed = PassedCell;
  BlockView to;

  HOST_DEVICE void operator()(Int3 p, const PassedCell& passed) const {
    if (passed.is_valid == 0 || to.voxels.solid(p)) return;
    const auto i = static_cast<std::uint32_t>(cell_index(to.grid.cells, p));
    // What is left of the stress after a collision.
    const float per_strain = (1 - to.relaxation_time - (to.eddy_times != nullptr ? to.eddy_times[i] : 0)) * (1.0F / 3);
    const Float3(&g)[3] = passed.gradient;
    const float mean = (g[0].x + g[1].y + g[2].z) * (1.0F / Dimensions);
    const Tensor<float> stress{2 * per_strain * (g[0].x - mean), 2 * per_strain * (g[1].y - mean),
                               2 * per_strain * (g[2].z - mean), per_strain * (g[0].y + g[1].x),
                               per_strain * (g[0].z + g[2].x),   per_strain * (g[1].z + g[2].y)};
    const CellState<float> state{passed.density, passed.velocity + Float3{0.5F * to.force, 0, 0}, stress};
    to.flow.moments<T>().store(i, Dimensions, StoredCell<T>::of(state, Dither(i, ~to.flow.step)));
    if (to.eddies != nullptr && passed.eddy.distance > 0) to.eddies[i] = passed.eddy;
  }
};

struct PassedValue {
  int is_valid = 0;
  float value = 0;
};

// A species goes down with limited slopes, and up as the mean of the children that are not solid.
struct SampleSpecies {
  BlockView from;
  Int3 offset;  // as in FromParent
  bool descends;
  const float* values;

  [[nodiscard]] HOST_DEVICE Int3 source(Int3 p) const {
    return descends ? offset + Int3{p.x / 2, p.y / 2, p.z / 2} : (p - offset) * 2;
  }
  [[nodiscard]] HOST_DEVICE float at(Int3 p) const {
    return values[cell_index(from.grid.cells, wrapped(p, from.grid.cells))];
  }

  HOST_DEVICE PassedValue operator()(Int3 target) const {
    const Int3 p = source(target);
    float sum = 0;
    if (descends) {
      const std::uint32_t cut = from.voxels.at(p) | from.grid.faces.cut_directions(from.grid.cells, p);
      for (int axis = 0; axis < from.grid.dimensions; ++axis) {
        if (has_direction(cut, direction_along(axis, 1)) || has_direction(cut, direction_along(axis, -1))) continue;
        const Int3 step = unit_step(axis) * (target[axis] % 2 * 2 - 1);
        sum += 0.25F * minmod(at(p + step) - at(p), at(p) - at(p - step));
      }
      return {from.voxels.solid(p) ? 0 : 1, at(p) + sum};
    }
    int count = 0;
    for (int corner = 0; corner < 1 << from.grid.dimensions; ++corner) {
      const Int3 child = p + Int3{corner % 2, corner / 2 % 2, corner / 4};
      if (from.voxels.solid(child)) continue;
      sum += at(child);
      ++count;
    }
    return {min(count, 1), sum / static_cast<float>(max(count, 1))};
  }
};

struct StoreSpecies {
  using Passed = PassedValue;
  BlockView to;
  float* values;

  HOST_DEVICE void operator()(Int3 p, PassedValue passed) const {
    if (passed.is_valid != 0 && !to.voxels.solid(p)) values[cell_index(to.grid.cells, p)] = passed.value;
  }
};

// On several ranks, a cell and its source may be on different ones.
enum class TransferPhase : std::uint8_t { Both, Sample, Store };

template <class Source, class Store>
struct Transfer {
  using Passed = typename Store::Passed;
  Source sample;
  Store store;
  Shell cells;
  TransferPhase phase;
  Passed* staged;

  HOST_DEVICE void operator()(Index i) const {
    const Int3 p = cells.cell(i);
    if (phase == TransferPhase::Store) {
      if (store.to.own.holds(p)) store(p, staged[i]);
      return;
    }
    const Passed passed = sample.from.own.holds(sample.source(p)) ? sample(p) : Passed{};
    if (phase == TransferPhase::Both) return store(p, passed);
    staged[i] = passed;
  }
};

}  // namespace dynascope::fluid
