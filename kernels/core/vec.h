// Three-component vectors and grid indexing for code that runs on both back ends.
#pragma once

#include "kernels/core/portable.h"

namespace dynascope {

template <class T>
struct Vec3 {
  T x{};
  T y{};
  T z{};

  HOST_DEVICE constexpr T operator[](int axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
  HOST_DEVICE constexpr T& operator[](int axis) {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
  template <class U>
  [[nodiscard]] HOST_DEVICE constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend HOST_DEVICE constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend HOST_DEVICE constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend HOST_DEVICE constexpr Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend HOST_DEVICE constexpr bool operator==(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
};

using Int3 = Vec3<int>;
using Float3 = Vec3<float>;
using Double3 = Vec3<double>;

template <class T>
HOST_DEVICE constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T>
HOST_DEVICE constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T>
HOST_DEVICE constexpr Vec3<T> lower_corner(Vec3<T> a, Vec3<T> b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
HOST_DEVICE constexpr Vec3<T> upper_corner(Vec3<T> a, Vec3<T> b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
HOST_DEVICE float length(Float3 v) { return sqrtf(dot(v, v)); }
inline double length(Double3 v) { return std::sqrt(dot(v, v)); }

// Grids are stored with x fastest.
HOST_DEVICE constexpr Index cell_count(Int3 cells) { return Index{cells.x} * cells.y * cells.z; }
HOST_DEVICE constexpr Index cell_index(Int3 cells, Int3 p) { return (Index{p.z} * cells.y + p.y) * cells.x + p.x; }
HOST_DEVICE constexpr Int3 cell_at(Int3 cells, Index i) {
  return Vec3<Index>{i % cells.x, i / cells.x % cells.y, i / cells.x / cells.y}.as<int>();
}
HOST_DEVICE constexpr bool contains(Int3 cells, Int3 p) {
  return p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x < cells.x && p.y < cells.y && p.z < cells.z;
}
HOST_DEVICE constexpr Int3 unit_step(int axis) { return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0}; }

// For a coordinate at most one cell outside [0, size).
HOST_DEVICE constexpr int wrapped(int i, int size) {
  if (i < 0) return size - 1;
  return i == size ? 0 : i;
}
HOST_DEVICE constexpr Int3 wrapped(Int3 p, Int3 cells) {
  return {wrapped(p.x, cells.x), wrapped(p.y, cells.y), wrapped(p.z, cells.z)};
}

}  // namespace dynascope
