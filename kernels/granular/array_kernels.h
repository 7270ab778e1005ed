// The grains as a user's arrays have them: a row for each, in the order of their ids.
#pragma once

#include "kernels/core/sort.h"
#include "kernels/granular/integrator.h"

namespace dynascope::granular {

enum class GrainVector : std::uint8_t { Position, Velocity, AppliedForce };

struct KeyById {
  const Tag* tags;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    out.keys[i] = tags[i].id;
    out.values[i] = static_cast<int>(i);
  }
};

// By id. Later grains have none.
struct AppliedForces {
  Float3* forces;
  Index count;

  [[nodiscard]] HOST_DEVICE Float3 on(int id) const { return id < count ? forces[id] : Float3{}; }
};

struct GrainRows {
  Grains grains;
  AppliedForces applied;
  const int* order;
  GrainVector vector;
};

struct ReadGrainRows : GrainRows {
  Double3* out;

  HOST_DEVICE void operator()(Index row) const {
    const int i = order[row];
    if (vector == GrainVector::Position) {
      out[row] = grains.box.position(grains.positions[i]);
    } else {
      out[row] =
          (vector == GrainVector::Velocity ? grains.motions[i].velocity : applied.on(grains.tags[i].id)).as<double>();
    }
  }
};

struct AssignGrainRows : GrainRows {
  const Double3* values;

  HOST_DEVICE void operator()(Index row) const {
    const int i = order[row];
    if (vector == GrainVector::Position) {
      // Rounded to the nearest, so that a position which was read comes back the same.
      grains.positions[i].fixed = grains.box.to_fixed(values[row] + grains.box.unit * 0.5);
    } else if (vector == GrainVector::AppliedForce) {
      applied.forces[grains.tags[i].id] = values[row].as<float>();
    } else if (grains.tags[i].is_fixed == 0) {
      grains.motions[i].velocity = values[row].as<float>();
    }
  }
};

struct AddAppliedForces : Step {
  AppliedForces applied;

  HOST_DEVICE void operator()(Index i) const {
    if (!batch.is_skipped()) sums.add_exclusive(i, sums.in_units(applied.on(grains.tags[i].id), {}, {}).on_first());
  }
};

}  // namespace dynascope::granular
