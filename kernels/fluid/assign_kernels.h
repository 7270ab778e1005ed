// Puts a user's field, with a value for every cell, in place of the fluid's own. Solid cells keep theirs.
#pragma once

#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

struct AssignField {
  enum class Target : std::uint8_t { Velocity, Density, Species };
  FlowReader reader;
  Target target;
  const float* given;
  float offset;
  float scale;
  float* species = nullptr;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const FlowView& flow = reader.flow;
    if (!flow.map().stores(p) || reader.voxels.solid(p)) return;
    if (target == Target::Species) {
      species[flow.map().index(p)] = (given[i] - offset) * scale;
      return;
    }
    CellState<float> state = flow.read(p);
    if (target == Target::Density) {
      state.density = (given[i] - offset) * scale;
    } else {
      const Float3 velocity{given[3 * i], given[3 * i + 1], flow.dimensions == 3 ? given[3 * i + 2] : 0};
      state.velocity = velocity * scale - reader.sample_of(p, 0, {}).velocity;
    }
    flow.write(p, state);
  }
};

}  // namespace dynascope::fluid
