// What a step does to any grain, by leapfrog, and what the kernels of a step share.
#pragma once

#include "kernels/granular/grains.h"

namespace dynascope::granular {

// Steps are launched in batches. Once a grain has strayed too far for the lists, the rest of the batch does nothing.
struct Turn {
  int* last;
  int number;
  float dt;

  [[nodiscard]] HOST_DEVICE bool is_void() const {
#ifdef __CUDA_ARCH__
    // Only what earlier kernels wrote matters, so this may come from a cache.
    return *last < number;
#else
    return false;  // the CPU takes one step at a time
#endif
  }
};

struct Step {
  Grains grains;
  ForceSums sums;
  Turn turn;
};

struct Mover : Step {
  const Place* anchors;  // where the grains were when the lists were made. Those that are held have no radius here
  float leash;           // how far they may go from there
  Float3 gravity;
  float kept;  // of the velocity in a step, against drag
  Float3 counts_per_speed;

  struct Moving {
    Place place;
    Motion motion;
    Spin spin;
    Place anchor;
  };

  [[nodiscard]] HOST_DEVICE Moving load(Index i) const {
    return {grains.places[i], grains.motions[i], grains.spins[i], anchors[i]};
  }

  // Returns the torque, which is for the caller to apply.
  [[nodiscard]] HOST_DEVICE Float3 translate(Index i, const Moving& grain, const Wrench& sum) const {
    auto [place, motion, spin, anchor] = grain;
    if (anchor.radius == 0) return {};
    motion.velocity = (motion.velocity + (sum.force * (1 / spin.mass) + gravity) * turn.dt) * kept;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float counts = rintf(motion.velocity[axis] * counts_per_speed[axis]);
      place.at[axis] += static_cast<int>(fabsf(counts) < 1e9F ? counts : 0);
    }
    const Float3 strayed = grains.space.between(anchor, place);
    if (dot(strayed, strayed) > leash * leash) atomic_write(*turn.last, turn.number);
    grains.places[i] = place;
    grains.motions[i] = motion;
    return sum.torque;
  }
};

// Those below a level stop, and any others go free.
struct HoldGrains {
  Grains grains;
  double level;

  HOST_DEVICE void operator()(Index i) const {
    grains.tags[i].is_held = grains.space.position(grains.places[i]).z < level ? 1 : 0;
    if (grains.tags[i].is_held == 0) return;
    grains.motions[i].velocity = grains.spins[i].rate = {};
    if (grains.orientations != nullptr) grains.orientations[i].momentum = {};
  }
};

}  // namespace dynascope::granular
