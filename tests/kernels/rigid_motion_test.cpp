#include "kernels/mesh/rigid_motion.h"

#include <gtest/gtest.h>

#include <numbers>

namespace dynascope {
namespace {

TEST(RigidMotion, EulerAnglesRollThenPitchThenYaw) {
  constexpr double kQuarter = std::numbers::pi / 2;
  // Roll takes y to z, pitch takes z to x, and yaw takes x to y.
  EXPECT_LT(length(EulerAngles{kQuarter, 0, 0}.rotation() * Double3{0, 1, 0} - Double3{0, 0, 1}), 1e-15);
  EXPECT_LT(length(EulerAngles{kQuarter, kQuarter, 0}.rotation() * Double3{0, 1, 0} - Double3{1, 0, 0}), 1e-15);
  EXPECT_LT(length(EulerAngles{kQuarter, kQuarter, kQuarter}.rotation() * Double3{0, 1, 0} - Double3{0, 1, 0}), 1e-15);
}

// A child that spins, slides and oscillates on a parent that moves and changes all three angles.
TEST(RigidMotion, ComposedVelocityIsTheDerivativeOfTheComposedPose) {
  constexpr double kDt = 1e-7;
  const EulerAngles rates{0.7, -0.4, 1.1};
  const Double3 drift{0.3, 0.1, -0.2};
  const auto parent_at = [&](double t) {
    return Placement{Double3{1, 2, 3} + drift * t, {0.2 + rates.roll * t, 0.5 + rates.pitch * t, -1 + rates.yaw * t}};
  };
  const RotationAxis axis{{0.5, -0.3, 0.2}, {0.6, 0, 0.8}};
  const PrescribedMotion motion{2, {0.1, 0.2, 0.3}, {0.05, 0, 0.02}, 9};
  MotionState child{0.8, 0.4, {0.1, 0, 0}, motion.amplitude};
  const Double3 local{0.9, -0.7, 0.4};

  const Placement parent = parent_at(0);
  const Pose pose = compose(parent.pose(), child.pose(axis));
  const Double3 point = pose.to_world(local);
  EXPECT_LT(length(point - parent.pose().to_world(child.pose(axis).to_world(local))), 1e-14);
  EXPECT_LT(length(pose.to_local(point) - local), 1e-14);

  const RigidVelocity<double> velocity = compose(
      parent.pose(), {parent.position, drift, parent.angles.angular_velocity(rates)}, child.velocity(motion, axis));
  child.advance(motion, kDt);
  const Double3 later = compose(parent_at(kDt).pose(), child.pose(axis)).to_world(local);
  // The forward difference errs by half the acceleration, which is under 20, times the step.
  EXPECT_LT(length((later - point) * (1 / kDt) - velocity.at(point)), 10 * kDt);
}

}  // namespace
}  // namespace dynascope
