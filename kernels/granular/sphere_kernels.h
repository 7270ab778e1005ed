// The formulas of a step for a system of spheres. Each back end has its own loop over the pairs.
#pragma once

#include "kernels/core/heavy_launch.h"
#include "kernels/granular/integrator.h"

namespace dynascope::granular {

struct Sphere {
  Position position;
  Motion motion;
  Spin spin;
};

struct ContactForces : Step {
  Pairs pairs;

  [[nodiscard]] HOST_DEVICE Sphere sphere(int i) const {
    return {grains.positions[i], grains.motions[i], grains.spins[i]};
  }

  [[nodiscard]] HOST_DEVICE bool overlaps(Pair pair) const {
    const Position a = grains.positions[pair.first()];
    const Position b = grains.positions[pair.second()];
    const Float3 separation = grains.box.displacement(b, a);
    return dot(separation, separation) < (a.radius + b.radius) * (a.radius + b.radius);
  }

  // Clears the history when a contact begins or ends.
  HOST_DEVICE void set_contact_flag(Index p, Pair pair, bool in_contact) const {
    if (in_contact == pair.in_contact()) return;
    pairs.items[p] = {pair.first(), pair.second(), in_contact};
    pairs.shears[p] = {};
    if (pairs.couples != nullptr) pairs.couples[p] = {};
  }

  [[nodiscard]] HOST_DEVICE PairWrench evaluate(const ContactLaw& law, const Sphere& a, const Sphere& b, Float3& shear,
                                                Float3* couple) const {
    const Float3 separation = grains.box.displacement(b.position, a.position);
    const float distance = max(length(separation), 1e-12F);
    const Float3 normal = separation * (1 / distance);
    const float depth = max(a.position.radius + b.position.radius - distance, 0.0F);
    const float arm = a.position.radius - 0.5F * depth;
    const float second_arm = b.position.radius - 0.5F * depth;
    const ContactState state{
        normal,
        depth,
        1,
        0,
        reduced(a.position.radius, b.position.radius),
        reduced(a.spin.mass, b.spin.mass),
        a.motion.velocity - b.motion.velocity - cross(a.spin.rate * arm + b.spin.rate * second_arm, normal),
        a.spin.rate - b.spin.rate};
    const ContactResponse response = evaluate_contact(law, state, shear, couple, batch.dt);
    const Float3 moment = cross(response.force, normal);
    return sums.in_units(response.force, moment * arm + response.couple, moment * second_arm - response.couple);
  }
};

struct IntegrateSpheres : Integrator {
  HOST_DEVICE void operator()(Index i, const GrainState& grain, const Wrench& sum) const {
    Spin spin = grain.spin;
    const float radius = grain.position.radius;
    const Float3 torque = translate(i, grain, sum);
    spin.rate = spin.rate + torque * (2.5F * batch.dt / (spin.mass * radius * radius));
    grains.spins[i] = spin;
    if (grains.orientations != nullptr)
      grains.orientations[i].rotation = grains.orientations[i].rotation.rotated_by(spin.rate * batch.dt);
  }
};

void step_spheres_on_gpu(Executor& executor, Index count, const ContactForces& forces,
                         const IntegrateSpheres& integrate, Order order);
// `ends` has the end of each grain's own pairs.
void step_spheres_on_cpu(int threads, Index count, const Index* ends, const ContactForces& forces,
                         const IntegrateSpheres& integrate);

}  // namespace dynascope::granular
