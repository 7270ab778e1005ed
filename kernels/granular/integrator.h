// Leapfrog integration of any grain, and the arguments that the kernels of a step share.
#pragma once

#include "kernels/granular/grains.h"

namespace dynascope::granular {

// One step of a batch of launches. Once a grain has moved half the skin, the rest of the batch is skipped.
struct BatchStep {
  int* last_valid;
  int number;
  float dt;

  [[nodiscard]] HOST_DEVICE bool is_skipped() const {
#ifdef __CUDA_ARCH__
    // Only what earlier kernels wrote matters, so this may come from a cache.
    return *last_valid < number;
#else
    return false;  // the CPU takes one step at a time
#endif
  }
};

struct Step {
  Grains grains;
  ForceSums sums;
  BatchStep batch;
};

struct Integrator : Step {
  const Position* reference_positions;  // at the last list build; a radius of 0 marks a fixed grain
  float half_skin;                      // the displacement that triggers a rebuild
  Float3 gravity;
  float drag_factor;  // the fraction of the velocity that drag leaves after a step
  Float3 counts_per_speed;

  struct GrainState {
    Position position;
    Motion motion;
    Spin spin;
    Position reference;
  };

  [[nodiscard]] HOST_DEVICE GrainState load(Index i) const {
    return {grains.positions[i], grains.motions[i], grains.spins[i], reference_positions[i]};
  }

  // Returns the torque, which is for the caller to apply.
  [[nodiscard]] HOST_DEVICE Float3 translate(Index i, const GrainState& grain, const Wrench& sum) const {
    auto [position, motion, spin, reference] = grain;
    if (reference.radius == 0) return {};
    motion.velocity = (motion.velocity + (sum.force * (1 / spin.mass) + gravity) * batch.dt) * drag_factor;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float counts = rintf(motion.velocity[axis] * counts_per_speed[axis]);
      position.fixed[axis] += static_cast<int>(fabsf(counts) < 1e9F ? counts : 0);
    }
    const Float3 moved = grains.box.displacement(reference, position);
    if (dot(moved, moved) > half_skin * half_skin) atomic_write(*batch.last_valid, batch.number);
    grains.positions[i] = position;
    grains.motions[i] = motion;
    return sum.torque;
  }
};

// Fixes the grains below a height, and frees all others.
struct FixGrains {
  Grains grains;
  double level;

  HOST_DEVICE void operator()(Index i) const {
    grains.tags[i].is_fixed = grains.box.position(grains.positions[i]).z < level ? 1 : 0;
    if (grains.tags[i].is_fixed == 0) return;
    grains.motions[i].velocity = grains.spins[i].rate = {};
    if (grains.orientations != nullptr) grains.orientations[i].momentum = {};
  }
};

}  // namespace dynascope::granular
