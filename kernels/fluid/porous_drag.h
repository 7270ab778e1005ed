// The drag of a porous zone, by Darcy and Forchheimer. It needs a lattice of moments.
//
// Half of a step's force is applied after the step, implicitly, and half before the next. So it is stable at any
// strength, and between steps the cells hold the true velocity.
#pragma once

#include "kernels/core/slab.h"
#include "kernels/fluid/blocks.h"
#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

struct PorousCell {
  std::uint32_t index;
  float share;  // of its volume that lies in the zone
};

// The force is -(linear + quadratic |u|) u.
struct PorousZone {
  const PorousCell* cells;
  Index count;
  float linear;
  float quadratic;

  [[nodiscard]] HOST_DEVICE float rate(Index i, Float3 velocity) const {
    return cells[i].share * (linear + quadratic * length(velocity));
  }
};

struct ApplyPorousDrag {
  PorousZone zone;
  FlowReader reader;
  Slab own;
  bool is_after_step;

  HOST_DEVICE void operator()(Index i) const {
    const PorousCell cell = zone.cells[i];
    const Int3 p = cell_at(own.cells, cell.index);
    if (!own.holds(p) || reader.voxels.solid(p)) return;
    CellState<float> state = reader.flow.read(p);
    const Float3 given = reader.sample_of(p, 0, state.velocity).velocity;
    Float3 wanted = given * (1 - 0.5F * zone.rate(i, given));
    if (is_after_step) {
      const float a = 1 + 0.5F * cell.share * zone.linear;
      wanted = given * (2 / (a + sqrtf(a * a + 2 * cell.share * zone.quadratic * length(given))));
      reader.body_force.store_velocity(reader.flow.map().index(p), wanted, {});
    }
    state.velocity = wanted + (state.velocity - given);
    reader.flow.write(p, state);
  }
};

// On the zone, in the units of the finest block.
struct SumPorousDrag {
  struct Result {
    Double3 force;
    HOST_DEVICE void merge(const Result& other) { force = force + other.force; }
  };
  PorousZone zone;
  FlowReader reader;
  Slab own;
  BlockRegion region;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Int3 p = cell_at(own.cells, zone.cells[i].index);
    if (!own.holds(p) || !region.owns(p)) return;
    const Float3 velocity = reader.at(p).velocity;
    const double side = region.stride();
    result.merge(
        {(velocity * zone.rate(i, velocity)).as<double>() * (reader.flow.dimensions == 3 ? side * side : side)});
  }
};

}  // namespace dynascope::fluid
