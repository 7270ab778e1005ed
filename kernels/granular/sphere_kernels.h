// A step of a bed that has only spheres. Each back end has its own loop over the pairs, round these formulas.
#pragma once

#include "kernels/core/heavy_launch.h"
#include "kernels/granular/mover.h"

namespace dynascope::granular {

struct Sphere {
  Place place;
  Motion motion;
  Spin spin;
};

struct PressSpheres : Step {
  Pairs pairs;

  [[nodiscard]] HOST_DEVICE Sphere sphere(int i) const {
    return {grains.places[i], grains.motions[i], grains.spins[i]};
  }

  [[nodiscard]] HOST_DEVICE bool overlaps(Pair pair) const {
    const Place a = grains.places[pair.first()];
    const Place b = grains.places[pair.second()];
    const Float3 apart = grains.space.between(b, a);
    return dot(apart, apart) < (a.radius + b.radius) * (a.radius + b.radius);
  }

  // A contact that begins or ends has slack springs.
  HOST_DEVICE void note(Index p, Pair pair, bool touches) const {
    if (touches == pair.touches()) return;
    pairs.items[p] = {pair.first(), pair.second(), touches};
    pairs.shears[p] = {};
    if (pairs.couples != nullptr) pairs.couples[p] = {};
  }

  [[nodiscard]] HOST_DEVICE Exchange press(const Law& law, const Sphere& a, const Sphere& b, Float3& shear,
                                           Float3* couple) const {
    const Float3 apart = grains.space.between(b.place, a.place);
    const float distance = max(length(apart), 1e-12F);
    const Float3 normal = apart * (1 / distance);
    const float depth = max(a.place.radius + b.place.radius - distance, 0.0F);
    const float arm = a.place.radius - 0.5F * depth;
    const float second_arm = b.place.radius - 0.5F * depth;
    const Meeting meeting{
        normal,
        depth,
        1,
        0,
        reduced(a.place.radius, b.place.radius),
        reduced(a.spin.mass, b.spin.mass),
        a.motion.velocity - b.motion.velocity - cross(a.spin.rate * arm + b.spin.rate * second_arm, normal),
        a.spin.rate - b.spin.rate};
    const Reaction reaction = react(law, meeting, shear, couple, turn.dt);
    const Float3 turning = cross(reaction.force, normal);
    return sums.in_units(reaction.force, turning * arm + reaction.couple, turning * second_arm - reaction.couple);
  }
};

struct MoveSpheres : Mover {
  HOST_DEVICE void operator()(Index i, const Moving& grain, const Wrench& sum) const {
    Spin spin = grain.spin;
    const float radius = grain.place.radius;
    const Float3 torque = translate(i, grain, sum);
    spin.rate = spin.rate + torque * (2.5F * turn.dt / (spin.mass * radius * radius));
    grains.spins[i] = spin;
    if (grains.orientations != nullptr)
      grains.orientations[i].turn = grains.orientations[i].turn.rotated_by(spin.rate * turn.dt);
  }
};

void step_spheres_on_gpu(Executor& executor, Index count, const PressSpheres& press, const MoveSpheres& move,
                         Order order);
// `ends` has the end of each grain's own pairs.
void step_spheres_on_cpu(int threads, Index count, const Index* ends, const PressSpheres& press,
                         const MoveSpheres& move);

}  // namespace dynascope::granular
