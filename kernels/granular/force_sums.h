// The force and torque on each grain, added up from its contacts in any order.
//
// Terms are rounded to whole units and added as doubles. That is exact below 2^53 units, so the order cannot show.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/vec.h"

namespace dynascope::granular {

struct Wrench {
  Float3 force;
  Float3 torque;
};

struct alignas(16) WrenchSum {
  Double3 force;
  Double3 torque;
};

// What a contact does to its two grains, in whole units.
struct Exchange {
  Float3 force;  // on the first
  Float3 torque;
  Float3 second_torque;

  [[nodiscard]] HOST_DEVICE Wrench on_first() const { return {force, torque}; }
  [[nodiscard]] HOST_DEVICE Wrench on_second() const { return {force * -1, second_torque}; }
};

struct ForceSums {
  WrenchSum* sums;  // all 0 between steps
  float per_force;  // powers of two, as are their inverses below
  float per_torque;
  float force_unit;
  float torque_unit;

  [[nodiscard]] HOST_DEVICE static Float3 whole(Float3 v) { return {rintf(v.x), rintf(v.y), rintf(v.z)}; }
  [[nodiscard]] HOST_DEVICE Exchange in_units(Float3 force, Float3 torque, Float3 second_torque) const {
    return {whole(force * per_force), whole(torque * per_torque), whole(second_torque * per_torque)};
  }

  HOST_DEVICE void add(Index i, const Wrench& units) const {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      atomic_add(sums[i].force[axis], units.force[axis]);
      atomic_add(sums[i].torque[axis], units.torque[axis]);
    }
  }
  // For a grain that no other thread is adding to.
  HOST_DEVICE void add_alone(Index i, const Wrench& units) const {
    sums[i] = {sums[i].force + units.force.as<double>(), sums[i].torque + units.torque.as<double>()};
  }

  [[nodiscard]] HOST_DEVICE Wrench take(Index i) const {
    const WrenchSum sum = sums[i];
    sums[i] = {};
    return {sum.force.as<float>() * force_unit, sum.torque.as<float>() * torque_unit};
  }
};

}  // namespace dynascope::granular
