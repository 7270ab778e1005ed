// What a step does to any grain, by leapfrog, and what the kernels of a step share.
#pragma once

#include "kernels/granular/grains.h"

namespace dynascope::granular {

// Steps are launched in batches. Once a grain has strayed too far for the lists, the rest of the batch does nothing.
struct Turn {
  int* last;
  int number;
  float dt;

  [[nodiscard]] HOST_DEVICE bool is_void() const { return atomic_read(*last) < number; }
};

struct Step {
  Grains grains;
  ForceSums sums;
  Turn turn;
};

struct Mover : Step {
  const Place* anchors;  // where the grains were when the lists were made
  float leash;           // how far they may go from there
  Float3 gravity;
  float kept;  // of the velocity in a step, against drag
  Float3 counts_per_speed;

  // Returns the torque, which is for the caller to apply.
  [[nodiscard]] HOST_DEVICE Float3 translate(Index i, float mass) const {
    Place place = grains.places[i];
    Motion motion = grains.motions[i];
    const Place anchor = anchors[i];
    const Wrench sum = sums.take(i);
    if (motion.is_held != 0) return {};
    motion.velocity = (motion.velocity + (sum.force * (1 / mass) + gravity) * turn.dt) * kept;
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
    Motion& motion = grains.motions[i];
    motion.is_held = grains.space.position(grains.places[i]).z < level ? 1 : 0;
    if (motion.is_held == 0) return;
    motion.velocity = grains.spins[i].rate = {};
    if (grains.poses != nullptr) grains.poses[i].momentum = {};
  }
};

}  // namespace dynascope::granular
