// The pose and velocity of a rigid body, and motions that are prescribed. Any consistent units will do.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/mesh/rotation.h"

namespace dynascope {

// Maps a body's local coordinates to the world's: a rotation about `pivot`, then a translation.
struct Pose {
  Matrix<double> rotation;
  Double3 translation;
  Double3 pivot;

  // The pivot, in the world.
  [[nodiscard]] HOST_DEVICE Double3 centre() const { return pivot + translation; }
  [[nodiscard]] HOST_DEVICE Double3 from_centre(Double3 world) const { return world - pivot - translation; }
  [[nodiscard]] HOST_DEVICE Double3 to_world(Double3 local) const {
    return rotation * (local - pivot) + pivot + translation;
  }
  [[nodiscard]] HOST_DEVICE Double3 to_local(Double3 world) const {
    return rotation.transpose_times(from_centre(world)) + pivot;
  }
};

// The world pose of a child whose own pose is given in its parent's local coordinates. Its pivot is the origin.
HOST_DEVICE Pose compose(const Pose& parent, const Pose& child) {
  return {parent.rotation * child.rotation, parent.to_world(child.to_world({})), {}};
}

// A pose as users give it.
struct Placement {
  Double3 position;  // of the local origin
  EulerAngles angles;

  [[nodiscard]] Pose pose() const { return {angles.rotation(), position, {}}; }
};

// The velocity field of a rigid body.
template <class T>
struct RigidVelocity {
  Vec3<T> centre;  // the point whose velocity is `linear`
  Vec3<T> linear;
  Vec3<T> angular;

  [[nodiscard]] HOST_DEVICE Vec3<T> at(Vec3<T> point) const { return at_offset(point - centre); }
  // For callers that can find the offset from the centre more precisely than T holds positions.
  [[nodiscard]] HOST_DEVICE Vec3<T> at_offset(Vec3<T> offset) const { return linear + cross(angular, offset); }

  template <class U>
  [[nodiscard]] HOST_DEVICE RigidVelocity<U> as() const {
    return {centre.template as<U>(), linear.template as<U>(), angular.template as<U>()};
  }
};

// The world velocity of a child whose own velocity is given in its parent's local coordinates.
HOST_DEVICE RigidVelocity<double> compose(const Pose& parent_pose, const RigidVelocity<double>& parent,
                                          const RigidVelocity<double>& child) {
  const Double3 centre = parent_pose.to_world(child.centre);
  return {centre, parent.at(centre) + parent_pose.rotation * child.linear,
          parent.angular + parent_pose.rotation * child.angular};
}

struct RotationAxis {
  Double3 pivot;
  Double3 direction{0, 0, 1};  // a unit vector
};

// The sum of a steady spin, a steady translation and a sinusoidal oscillation.
struct PrescribedMotion {
  double spin = 0;  // about the body's axis, in radians per unit of time
  Double3 velocity;
  Double3 amplitude;
  double frequency = 0;  // angular
};

// The time integral of a PrescribedMotion, which may change between steps. It holds only doubles, so that it can be
// checkpointed as an array.
struct MotionState {
  double angle = 0;
  double phase = 0;
  Double3 displacement;  // by the steady translation
  Double3 amplitude;     // relaxes towards the prescribed one, so that a change causes no jump

  void advance(const PrescribedMotion& motion, double dt) {
    angle += motion.spin * dt;
    phase += motion.frequency * dt;
    displacement = displacement + motion.velocity * dt;
    amplitude = amplitude + (motion.amplitude - amplitude) * min(0.2 * motion.frequency * dt, 1.0);
  }

  [[nodiscard]] Double3 oscillation() const { return amplitude * sine(phase); }
  [[nodiscard]] Pose pose(const RotationAxis& axis) const {
    return {rotation_matrix(axis.direction * sine(angle / 2), cosine(angle / 2)), displacement + oscillation(),
            axis.pivot};
  }
  [[nodiscard]] RigidVelocity<double> velocity(const PrescribedMotion& motion, const RotationAxis& axis) const {
    return {axis.pivot + (displacement + oscillation()),
            motion.velocity + amplitude * (motion.frequency * cosine(phase)), axis.direction * motion.spin};
  }

 private:
  // These feed into the state at every step, so they must not depend on the C library's last bits.
  static double sine(double x) { return elementary::turned_sine(x, 0.0); }
  static double cosine(double x) { return elementary::turned_sine(x, 1.0); }
};

}  // namespace dynascope
