// Rotations, as matrices and as unit quaternions.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope {

template <class T>
struct Matrix {
  Vec3<T> x{1, 0, 0};  // the rows
  Vec3<T> y{0, 1, 0};
  Vec3<T> z{0, 0, 1};

  HOST_DEVICE Vec3<T> operator*(Vec3<T> v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  HOST_DEVICE Matrix operator*(const Matrix& right) const {
    return {right.transpose_times(x), right.transpose_times(y), right.transpose_times(z)};
  }
  // For a rotation, this applies its inverse.
  [[nodiscard]] HOST_DEVICE Vec3<T> transpose_times(Vec3<T> v) const { return x * v.x + y * v.y + z * v.z; }
  // transpose(frame) * this: the same rotation in the coordinates of `frame`.
  [[nodiscard]] HOST_DEVICE Matrix relative_to(const Matrix& frame) const {
    return {transpose_times({frame.x.x, frame.y.x, frame.z.x}), transpose_times({frame.x.y, frame.y.y, frame.z.y}),
            transpose_times({frame.x.z, frame.y.z, frame.z.z})};
  }
  template <class U>
  [[nodiscard]] HOST_DEVICE Matrix<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
  }
};

// Of the unit quaternion with vector part `v` and scalar part `w`.
template <class T>
HOST_DEVICE Matrix<T> rotation_matrix(Vec3<T> v, T w) {
  return {{1 - 2 * (v.y * v.y + v.z * v.z), 2 * (v.x * v.y - w * v.z), 2 * (v.x * v.z + w * v.y)},
          {2 * (v.x * v.y + w * v.z), 1 - 2 * (v.x * v.x + v.z * v.z), 2 * (v.y * v.z - w * v.x)},
          {2 * (v.x * v.z - w * v.y), 2 * (v.y * v.z + w * v.x), 1 - 2 * (v.x * v.x + v.y * v.y)}};
}

// Right-handed, about a unit vector.
inline Matrix<double> rotation_about(Double3 axis, double angle) {
  return rotation_matrix(axis * std::sin(angle / 2), std::cos(angle / 2));
}

// In radians, about the fixed axes: first roll about x, then pitch about y, then yaw about z.
struct EulerAngles {
  double roll = 0;
  double pitch = 0;
  double yaw = 0;

  [[nodiscard]] Matrix<double> rotation() const {
    return rotation_about({0, 0, 1}, yaw) * rotation_about({0, 1, 0}, pitch) * rotation_about({1, 0, 0}, roll);
  }
  // In the fixed axes, while the angles change at these rates.
  [[nodiscard]] Double3 angular_velocity(const EulerAngles& rates) const {
    const Double3 roll_axis{std::cos(yaw) * std::cos(pitch), std::sin(yaw) * std::cos(pitch), -std::sin(pitch)};
    return roll_axis * rates.roll + Double3{-std::sin(yaw) * rates.pitch, std::cos(yaw) * rates.pitch, rates.yaw};
  }
};

struct Quaternion {
  Float3 vector;
  float scalar = 1;

  [[nodiscard]] HOST_DEVICE Matrix<float> matrix() const { return rotation_matrix(vector, scalar); }
  [[nodiscard]] HOST_DEVICE Quaternion normalised() const {
    const float scale = 1 / sqrtf(dot(vector, vector) + scalar * scalar);
    return {vector * scale, scalar * scale};
  }
  // Followed by a small rotation vector. The angle is accurate to fourth order.
  [[nodiscard]] HOST_DEVICE Quaternion rotated_by(Float3 angle) const {
    const Float3 half = angle * (0.5F + dot(angle, angle) / 24);
    return Quaternion{vector + half * scalar + cross(half, vector), scalar - dot(half, vector)}.normalised();
  }
};

}  // namespace dynascope
