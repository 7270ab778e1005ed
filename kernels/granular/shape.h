// A grain's shape: a sphere, or a convex polyhedron with its exact volume and inertia.
#pragma once

#include <span>
#include <vector>

#include "kernels/granular/solid.h"

namespace dynascope::granular {

// About its centre of mass, and scaled to just fit in a sphere of radius 1 there.
struct Shape {
  // A sphere.
  Shape();
  // The hull of some points or, if that has too many corners, of those that shape it most. Throws InputError if it is
  // flat.
  explicit Shape(std::span<const Double3> points);

  // Of the sphere with the same volume.
  [[nodiscard]] double round_radius() const;

  std::vector<Float3> corners;
  std::vector<Face> faces;
  std::vector<Edge> edges;
  std::vector<Float3> loops;
  double inner_radius = 1;
  double volume;
  Matrix<double> inertia;  // for a mass of 1
  double volume_kept = 1;  // of their whole hull's
};

}  // namespace dynascope::granular
