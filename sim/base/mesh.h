// A triangle mesh on the host. It need not be closed or consistently wound.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kernels/core/vec.h"

namespace dynascope {

struct Box {
  Double3 low;
  Double3 high;

  [[nodiscard]] Double3 size() const { return high - low; }
  [[nodiscard]] Double3 centre() const { return (low + high) * 0.5; }
  bool operator==(const Box&) const = default;
};

struct Mesh {
  std::vector<Double3> vertices;
  std::vector<std::array<int, 3>> triangles;

  [[nodiscard]] Box bounds() const;
  [[nodiscard]] double area() const;

  // Merges equal vertices, and drops unused ones and triangles that have collapsed.
  void weld();
  void append(const Mesh& other);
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
