// The force and torque on each grain, added up from its contacts in any order.
//
// Terms are truncated to fixed point and added as integers, so the sums do not depend on their order.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/vec.h"

namespace dynascope::granular {

struct Wrench {
  Float3 force;
  Float3 torque;
};

struct alignas(16) WrenchSum {
  Vec3<Index> force;
  Vec3<Index> torque;
};

// The force and torques of a contact on its two grains, in fixed-point units.
struct PairWrench {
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

  // NaN becomes a force so large that the divergence check fails.
  [[nodiscard]] HOST_DEVICE static Float3 bounded(Float3 v) {
    constexpr float kMaxUnits = 0x1p54F;
    return {fabsf(v.x) < kMaxUnits ? v.x : kMaxUnits, fabsf(v.y) < kMaxUnits ? v.y : kMaxUnits,
            fabsf(v.z) < kMaxUnits ? v.z : kMaxUnits};
  }
  [[nodiscard]] HOST_DEVICE PairWrench in_units(Float3 force, Float3 torque, Float3 second_torque) const {
    return {bounded(force * per_force), bounded(torque * per_torque), bounded(second_torque * per_torque)};
  }

  HOST_DEVICE void add(Index i, const Wrench& units) const {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      atomic_add(sums[i].force[axis], static_cast<Index>(units.force[axis]));
      atomic_add(sums[i].torque[axis], static_cast<Index>(units.torque[axis]));
    }
  }
  // For a grain that no other thread is adding to.
  HOST_DEVICE void add_exclusive(Index i, const Wrench& units) const {
    sums[i] = {sums[i].force + units.force.as<Index>(), sums[i].torque + units.torque.as<Index>()};
  }

  [[nodiscard]] HOST_DEVICE Wrench value(const WrenchSum& sum) const {
    return {sum.force.as<float>() * force_unit, sum.torque.as<float>() * torque_unit};
  }
  [[nodiscard]] HOST_DEVICE Wrench take(Index i) const {
    const WrenchSum sum = sums[i];
    sums[i] = {};
    return value(sum);
  }
};

}  // namespace dynascope::granular
