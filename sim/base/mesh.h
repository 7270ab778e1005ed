// A triangle mesh on the host. It need not be closed or consistently wound.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kernels/core/vec.h"

namespace dynascope {

struct Pose;

struct Box {
  Double3 low;
  Double3 high;

  [[nodiscard]] Double3 size() const { return high - low; }
  [[nodiscard]] Double3 centre() const { return (low + high) * 0.5; }
  // From 0 to 7; its bits choose the high side along x, y and z.
  [[nodiscard]] Double3 corner(int i) const {
    return {(i % 2 == 0 ? low : high).x, (i / 2 % 2 == 0 ? low : high).y, (i < 4 ? low : high).z};
  }
  bool operator==(const Box&) const = default;
};

// All zero if there are none.
Box bounds_of(const std::vector<Double3>& points);

struct Mesh {
  std::vector<Double3> vertices;
  std::vector<std::array<int, 3>> triangles;

  [[nodiscard]] Box bounds() const { return bounds_of(vertices); }
  // Of its vertices, as this pose places them.
  [[nodiscard]] Box bounds(const Pose& pose) const;
  [[nodiscard]] double area() const;
  // Normal to a triangle, and as long as its area.
  [[nodiscard]] Double3 area_vector(Index triangle) const {
    const auto& [a, b, c] = triangles[triangle];
    return cross(vertices[b] - vertices[a], vertices[c] - vertices[a]) * 0.5;
  }

  // A copy, made faster than by assignment if it is large.
  [[nodiscard]] Mesh clone() const;

  // Merges equal vertices, and drops unused ones and triangles that have collapsed.
  void weld();
  void append(const Mesh& other);
  // Puts each vertex p at move(p).
  void move_vertices(const std::function<Double3(Double3)>& move);
  void place(const Pose& pose);
  // Splits a polygon, which may be concave, into triangles.
  void add_polygon(std::vector<int> corners);
  // Adds the surface point(u, v) for u and v in [0, 1].
  void add_surface(int u_steps, int v_steps, const std::function<Double3(double, double)>& point);
  void add_sphere(Double3 centre, double radius);
  void add_box(const Box& box);
  // A closed cylinder from `centre` - `half_axis` to `centre` + `half_axis`.
  void add_cylinder(Double3 centre, Double3 half_axis, double radius);
};

}  // namespace dynascope
