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
  // By the transpose, which undoes a rotation.
  [[nodiscard]] HOST_DEVICE Vec3<T> undo(Vec3<T> v) const { return x * v.x + y * v.y + z * v.z; }
  // This, and then the inverse of another.
  [[nodiscard]] HOST_DEVICE Matrix seen_from(const Matrix& frame) const {
    return {undo({frame.x.x, frame.y.x, frame.z.x}), undo({frame.x.y, frame.y.y, frame.z.y}),
            undo({frame.x.z, frame.y.z, frame.z.z})};
  }
  template <class U>
  [[nodiscard]] HOST_DEVICE Matrix<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
  }
};

template <class T>
HOST_DEVICE Matrix<T> rotation_matrix(Vec3<T> v, T w) {
  return {{1 - 2 * (v.y * v.y + v.z * v.z), 2 * (v.x * v.y - w * v.z), 2 * (v.x * v.z + w * v.y)},
          {2 * (v.x * v.y + w * v.z), 1 - 2 * (v.x * v.x + v.z * v.z), 2 * (v.y * v.z - w * v.x)},
          {2 * (v.x * v.z - w * v.y), 2 * (v.y * v.z + w * v.x), 1 - 2 * (v.x * v.x + v.y * v.y)}};
}

struct Quaternion {
  Float3 vector;
  float scalar = 1;

  [[nodiscard]] HOST_DEVICE Matrix<float> matrix() const { return rotation_matrix(vector, scalar); }
  [[nodiscard]] HOST_DEVICE Quaternion normalised() const {
    const float scale = 1 / sqrtf(dot(vector, vector) + scalar * scalar);
    return {vector * scale, scalar * scale};
  }
  // Turned further by a small rotation vector. The angle is right to fourth order.
  [[nodiscard]] HOST_DEVICE Quaternion turned(Float3 angle) const {
    const Float3 half = angle * (0.5F + dot(angle, angle) / 24);
    return Quaternion{vector + half * scalar + cross(half, vector), scalar - dot(half, vector)}.normalised();
  }
};

}  // namespace dynascope
