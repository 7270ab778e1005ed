// A step of a bed that has polyhedra.
#pragma once

#include "kernels/core/work_list.h"
#include "kernels/granular/mover.h"

namespace dynascope::granular {

// Most pairs are still parted by the direction that parted them last.
struct PickClosePairs : Step {
  Pairs pairs;

  HOST_DEVICE Pick operator()(int p) const {
    if (turn.is_void()) return {kNone};
    const Pair pair = pairs.items[p];
    if (pair.touches()) return {p};
    const Float3 apart = grains.space.between(grains.places[pair.first()], grains.places[pair.second()]);
    const float reach = grains.places[pair.first()].radius + grains.places[pair.second()].radius;
    if (dot(apart, apart) >= reach * reach) return {kNone};
    const Float3 axis = pairs.shears[p];
    const bool is_parted =
        grains.solid(pair.first(), {}).reach(axis * -1) + grains.solid(pair.second(), apart).reach(axis) < 0 &&
        !(axis == Float3{});
    return {is_parted ? kNone : p};
  }
};

struct PressPolyhedra : Step {
  Pairs pairs;
  ListView close;

  HOST_DEVICE void operator()(Index n) const {
    if (n >= *close.count) return;
    const int p = close.items[n];
    const Pair pair = pairs.items[p];
    const int i = pair.first();
    const int j = pair.second();
    const Float3 apart = grains.space.between(grains.places[i], grains.places[j]);
    const Touch touch = any_touch(grains.solid(i, {}), grains.solid(j, apart));
    pairs.items[p] = {i, j, touch.depth > 0};
    if (!(touch.depth > 0)) {
      pairs.shears[p] = touch.normal;
      pairs.couples[p] = {};
      return;
    }
    const Grip grip = touch.grip();
    const Spin spin = grains.spins[i];
    const Spin other = grains.spins[j];
    const Meeting meeting{touch.normal,
                          grip.depth,
                          grip.gain,
                          touch.spread,
                          reduced(grains.round_radius(i), grains.round_radius(j)),
                          reduced(spin.mass, other.mass),
                          grains.motions[i].velocity + cross(spin.rate, grip.point) - grains.motions[j].velocity -
                              cross(other.rate, grip.point - apart),
                          spin.rate - other.rate};
    Float3 shear = pair.touches() ? pairs.shears[p] : Float3{};
    const Reaction reaction =
        react(grains.law(grains.motions[i].kind, grains.motions[j].kind), meeting, shear, pairs.couples + p, turn.dt);
    pairs.shears[p] = shear;
    const Exchange exchange = sums.in_units(reaction.force, cross(grip.point, reaction.force) + reaction.couple,
                                            cross(reaction.force, grip.point - apart) - reaction.couple);
    sums.add(i, exchange.on_first());
    sums.add(j, exchange.on_second());
  }
};

HOST_DEVICE Float3 spin_rate(const Kind& kind, const GrainOrientation& orientation, float mass, float radius) {
  const Matrix<float> turn = orientation.turn.matrix();
  return turn * (kind.inverse_inertia * turn.transpose_times(orientation.momentum * (1 / (mass * radius * radius))));
}

// Angular momentum is what is stepped, so a free body keeps it exactly. It turns at the rate it has half-way.
struct MovePolyhedra : Mover {
  HOST_DEVICE void operator()(Index i) const {
    if (turn.is_void()) return;
    GrainOrientation orientation = grains.orientations[i];
    const Moving grain = load(i);
    const Kind& kind = grains.kinds[grain.motion.kind];
    const float mass = grain.spin.mass;
    const float radius = grain.place.radius;
    orientation.momentum = orientation.momentum + translate(i, grain, sums.take(i)) * turn.dt;
    const GrainOrientation half_way{
        orientation.turn.rotated_by(spin_rate(kind, orientation, mass, radius) * (0.5F * turn.dt)),
        orientation.momentum};
    const Float3 rate = spin_rate(kind, half_way, mass, radius);
    orientation.turn = orientation.turn.rotated_by(rate * turn.dt);
    grains.orientations[i] = orientation;
    grains.spins[i] = {rate, mass};
  }
};

}  // namespace dynascope::granular
