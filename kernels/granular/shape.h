// A grain's shape: a sphere, or a convex polyhedron with its exact volume and inertia.
#pragma once

#include <span>
#include <vector>

#include "kernels/granular/collider.h"

namespace dynascope::granular {

// Centred on its centre of mass, and scaled to a bounding radius of 1.
struct Shape {
  // A sphere.
  Shape();
  // The convex hull of the points, simplified if it has too many corners. Throws InputError if it is flat.
  explicit Shape(std::span<const Double3> points);

  // Of the sphere with the same volume.
  [[nodiscard]] double equivalent_radius() const;

  std::vector<Float3> corners;
  std::vector<Face> faces;
  std::vector<Edge> edges;
  std::vector<Float3> loops;
  double inner_radius = 1;
  double volume;
  Matrix<double> inertia;  // for a mass of 1
  double volume_kept = 1;  // as a fraction of the volume before simplifying
};

}  // namespace dynascope::granular
