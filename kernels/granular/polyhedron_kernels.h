// The kernels of a step for a system with polyhedra.
#pragma once

#include "kernels/core/work_list.h"
#include "kernels/granular/integrator.h"

namespace dynascope::granular {

// Selects the pairs that need the full narrow phase. Most are still separated by their last separating axis.
struct SelectClosePairs : Step {
  Pairs pairs;

  HOST_DEVICE Pick operator()(int p) const {
    if (batch.is_skipped()) return {kNone};
    const Pair pair = pairs.items[p];
    if (pair.in_contact()) return {p};
    const Float3 separation = grains.box.displacement(grains.positions[pair.first()], grains.positions[pair.second()]);
    const float cutoff = grains.positions[pair.first()].radius + grains.positions[pair.second()].radius;
    if (dot(separation, separation) >= cutoff * cutoff) return {kNone};
    const Float3 axis = pairs.shears[p];
    const bool is_separated = grains.collider(pair.first(), {}).support(axis * -1) +
                                      grains.collider(pair.second(), separation).support(axis) <
                                  0 &&
                              !(axis == Float3{});
    return {is_separated ? kNone : p};
  }
};

struct PolyhedronForces : Step {
  Pairs pairs;
  ListView close;

  HOST_DEVICE void operator()(Index n) const {
    if (n >= *close.count) return;
    const int p = close.items[n];
    const Pair pair = pairs.items[p];
    const int i = pair.first();
    const int j = pair.second();
    const Float3 separation = grains.box.displacement(grains.positions[i], grains.positions[j]);
    const Overlap overlap = find_overlap(grains.collider(i, {}), grains.collider(j, separation));
    pairs.items[p] = {i, j, overlap.depth > 0};
    if (!(overlap.depth > 0)) {
      pairs.shears[p] = overlap.normal;
      pairs.couples[p] = {};
      return;
    }
    const EffectiveContact effective = overlap.effective();
    const Spin spin = grains.spins[i];
    const Spin other = grains.spins[j];
    const ContactState state{overlap.normal,
                             effective.depth,
                             effective.depth_gain,
                             overlap.mean_square_radius,
                             reduced(grains.equivalent_radius(i), grains.equivalent_radius(j)),
                             reduced(spin.mass, other.mass),
                             grains.motions[i].velocity + cross(spin.rate, effective.point) -
                                 grains.motions[j].velocity - cross(other.rate, effective.point - separation),
                             spin.rate - other.rate};
    Float3 shear = pair.in_contact() ? pairs.shears[p] : Float3{};
    const ContactResponse response = evaluate_contact(grains.law(grains.motions[i].kind, grains.motions[j].kind), state,
                                                      shear, pairs.couples + p, batch.dt);
    pairs.shears[p] = shear;
    const PairWrench pair_wrench =
        sums.in_units(response.force, cross(effective.point, response.force) + response.couple,
                      cross(response.force, effective.point - separation) - response.couple);
    sums.add(i, pair_wrench.on_first());
    sums.add(j, pair_wrench.on_second());
  }
};

HOST_DEVICE Float3 spin_rate(const Kind& kind, const GrainOrientation& orientation, float mass, float radius) {
  const Matrix<float> rotation = orientation.rotation.matrix();
  return rotation *
         (kind.inverse_inertia * rotation.transpose_times(orientation.momentum * (1 / (mass * radius * radius))));
}

// Angular momentum is integrated, so a free body conserves it exactly. The orientation uses the midpoint rule.
struct IntegratePolyhedra : Integrator {
  HOST_DEVICE void operator()(Index i) const {
    if (batch.is_skipped()) return;
    GrainOrientation orientation = grains.orientations[i];
    const GrainState grain = load(i);
    const Kind& kind = grains.kinds[grain.motion.kind];
    const float mass = grain.spin.mass;
    const float radius = grain.position.radius;
    orientation.momentum = orientation.momentum + translate(i, grain, sums.take(i)) * batch.dt;
    const GrainOrientation half_way{
        orientation.rotation.rotated_by(spin_rate(kind, orientation, mass, radius) * (0.5F * batch.dt)),
        orientation.momentum};
    const Float3 rate = spin_rate(kind, half_way, mass, radius);
    orientation.rotation = orientation.rotation.rotated_by(rate * batch.dt);
    grains.orientations[i] = orientation;
    grains.spins[i] = {rate, mass};
  }
};

}  // namespace dynascope::granular
