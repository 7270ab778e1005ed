// One time step, by leapfrog. Each grain adds up its own contacts in the order of its list, so no sum depends on
// threads.
#pragma once

#include "kernels/core/work_list.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

struct Mover {
  GrainArrays next;
  RowsView<WallSlot> wall_slots;
  const Place* anchors;  // where the grains were when the lists were made
  float leash;           // how far they may go from there
  Float3 gravity;
  float kept;  // of the velocity in a step, against drag
  Float3 counts_per_speed;

  // Adds the walls' share, moves the grain, and returns the whole torque.
  [[nodiscard]] HOST_DEVICE Float3 translate(const Grains& grains, Index i, Wrench sum, const Turn& turn) const {
    for (Index k = wall_slots.first(i); k < wall_slots.ends[i]; ++k)
      sum = {sum.force + wall_slots.items[k].wrench.force, sum.torque + wall_slots.items[k].wrench.torque};
    Place place = grains.places[i];
    Motion motion = grains.motions[i];
    const float mass = grains.spins[i].mass;
    motion.velocity = (motion.velocity + (sum.force * (1 / mass) + gravity) * turn.dt) * kept;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float counts = motion.velocity[axis] * counts_per_speed[axis];
      place.at[axis] += fabsf(counts) < 1e9F ? static_cast<int>(counts + (counts < 0 ? -0.5F : 0.5F)) : 0;
    }
    const Float3 strayed = grains.space.between(anchors[i], place);
    if (dot(strayed, strayed) > leash * leash) atomic_write(*turn.last, turn.number);
    next.places[i] = place;
    next.motions[i] = motion;
    return sum.torque;
  }
};

struct StepSpheres {
  Grains grains;
  RowsView<Neighbour> neighbours;
  Float3* couples;  // null with no rolling friction
  Mover mover;
  Turn turn;

  HOST_DEVICE void operator()(Index i) const {
    if (turn.is_void()) return;
    const Place place = grains.places[i];
    const Motion motion = grains.motions[i];
    const Spin spin = grains.spins[i];
    const Index first = neighbours.first(i);
    Neighbour* own = neighbours.items + first;
    Wrench sum{};
    const auto overlaps = [&](const Place& other) {
      const Float3 apart = grains.space.between(other, place);
      return dot(apart, apart) < (place.radius + other.radius) * (place.radius + other.radius);
    };
    // The test writes nothing, so several can be in flight at once.
    const auto is_or_was_touching = [&](int k) {
      const Neighbour neighbour = own[k];
      const bool does = overlaps(grains.places[neighbour.other]);
      return does || neighbour.touches != 0;
    };
    for_each_passing(neighbours.length(i), is_or_was_touching, [&](int k) {
      Neighbour neighbour = own[k];
      const Place other = grains.places[neighbour.other];
      const Motion other_motion = grains.motions[neighbour.other];
      const Spin other_spin = grains.spins[neighbour.other];
      if (!overlaps(other)) {
        own[k] = {neighbour.other, 0, {}};
        if (couples != nullptr) couples[first + k] = {};
        return;
      }
      const Float3 apart = grains.space.between(other, place);
      const float distance = greater(length(apart), 1e-12F);
      const Float3 normal = apart * (1 / distance);
      const float depth = greater(place.radius + other.radius - distance, 0.0F);
      const float arm = place.radius - 0.5F * depth;
      const Float3 turning = spin.rate * arm + other_spin.rate * (other.radius - 0.5F * depth);
      const Meeting meeting{normal,
                            depth,
                            1,
                            0,
                            reduced(place.radius, other.radius),
                            reduced(spin.mass, other_spin.mass),
                            motion.velocity - other_motion.velocity - cross(turning, normal),
                            spin.rate - other_spin.rate};
      const Reaction reaction = react(grains.law(motion.kind, other_motion.kind), meeting, neighbour.shear,
                                      couples != nullptr ? couples + first + k : nullptr, turn.dt);
      neighbour.touches = 1;
      own[k] = neighbour;
      sum = {sum.force + reaction.force, sum.torque + cross(reaction.force, normal) * arm + reaction.couple};
    });
    const Float3 torque = mover.translate(grains, i, sum, turn);
    mover.next.spins[i] = {spin.rate + torque * (2.5F * turn.dt / (spin.mass * place.radius * place.radius)),
                           spin.mass};
  }
};

// Among polyhedra a contact is worked out once, by the grain with the lower id, for both.
struct Pair {
  int grain;
  int slot;
  int mirror;  // the other's slot
};

struct Pairs {
  Grains grains;
  const Pair* pairs;
  Neighbour* neighbours;
  Float3* couples;
  Wrench* wrenches;
  Turn turn;
};

// Most pairs are still parted by the direction that parted them last.
struct PickClosePairs : Pairs {
  HOST_DEVICE Pick operator()(int p) const {
    if (turn.is_void()) return {kNone};
    const Pair pair = pairs[p];
    const Neighbour own = neighbours[pair.slot];
    if (own.touches != 0) return {p};
    const Float3 apart = grains.space.between(grains.places[pair.grain], grains.places[own.other]);
    const float reach = grains.places[pair.grain].radius + grains.places[own.other].radius;
    if (dot(apart, apart) >= reach * reach) return {kNone};
    const Float3 axis = neighbours[pair.mirror].shear;
    const bool is_parted =
        grains.solid(pair.grain, {}).reach(axis * -1) + grains.solid(own.other, apart).reach(axis) < 0 &&
        !(axis == Float3{});
    return {is_parted ? kNone : p};
  }
};

struct PressPairs : Pairs {
  ListView close;

  HOST_DEVICE void operator()(Index n) const {
    if (n >= *close.count) return;
    const auto [i, slot, mirror] = pairs[close.items[n]];
    Neighbour own = neighbours[slot];
    const int j = own.other;
    const Float3 apart = grains.space.between(grains.places[i], grains.places[j]);
    const Touch touch = any_touch(grains.solid(i, {}), grains.solid(j, apart));
    const Grip grip = touch.grip();
    own.touches = touch.depth > 0 ? 1 : 0;
    neighbours[mirror] = {i, own.touches, touch.normal};
    Reaction reaction{};
    if (own.touches != 0) {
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
      reaction = react(grains.law(grains.motions[i].kind, grains.motions[j].kind), meeting, own.shear, couples + slot,
                       turn.dt);
    } else {
      own.shear = couples[slot] = {};
    }
    neighbours[slot] = own;
    wrenches[slot] = {reaction.force, cross(grip.point, reaction.force) + reaction.couple};
    wrenches[mirror] = {reaction.force * -1, cross(reaction.force, grip.point - apart) - reaction.couple};
  }
};

HOST_DEVICE Float3 spin_rate(const Kind& kind, const Pose& pose, float mass, float radius) {
  const Matrix<float> turn = pose.turn.matrix();
  return turn * (kind.inverse_inertia * turn.undo(pose.momentum * (1 / (mass * radius * radius))));
}

// Angular momentum is what is stepped, so a free body keeps it exactly. It turns at the rate it has half-way.
struct StepPolyhedra {
  Grains grains;
  RowsView<Neighbour> neighbours;
  const Wrench* wrenches;
  Mover mover;
  Turn turn;

  HOST_DEVICE void operator()(Index i) const {
    if (turn.is_void()) return;
    Wrench sum{};
    for (Index k = neighbours.first(i); k < neighbours.ends[i]; ++k) {
      if (neighbours.items[k].touches != 0) sum = {sum.force + wrenches[k].force, sum.torque + wrenches[k].torque};
    }
    Pose pose = grains.poses[i];
    pose.momentum = pose.momentum + mover.translate(grains, i, sum, turn) * turn.dt;
    const Kind& kind = grains.kinds[grains.motions[i].kind];
    const float mass = grains.spins[i].mass;
    const float radius = grains.places[i].radius;
    const Pose half_way{pose.turn.turned(spin_rate(kind, pose, mass, radius) * (0.5F * turn.dt)), pose.momentum};
    const Float3 rate = spin_rate(kind, half_way, mass, radius);
    pose.turn = pose.turn.turned(rate * turn.dt);
    grains.poses[i] = pose;
    mover.next.spins[i] = {rate, mass};
  }
};

}  // namespace dynascope::granular
