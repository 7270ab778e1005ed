// The tunnel's grid, and a mesh fitted into it. Lengths are in metres.
#pragma once

#include <optional>

#include "sim/core/simulation.h"

namespace dynascope::fluid {

struct Domain {
  explicit Domain(const Settings& settings);

  Int3 cells;
  double spacing;
  bool flat;

  [[nodiscard]] Double3 size() const { return cells.as<double>() * spacing; }
};

class Body {
 public:
  // Turns the mesh to the tunnel's axes and scales it. Throws InputError if it cannot fit.
  Body(Mesh mesh, const Settings& settings, const Domain& domain);

  // Pitched, yawed and moved to its place.
  [[nodiscard]] Mesh placed(const Settings& settings, const Domain& domain) const;

  [[nodiscard]] Double3 size() const { return size_; }
  [[nodiscard]] double length() const;
  [[nodiscard]] double frontal_area() const { return frontal_area_; }
  [[nodiscard]] double surface_area() const { return mesh_.area(); }
  // Metres per unit of the mesh's file.
  [[nodiscard]] double scale() const { return scale_; }

 private:
  Mesh mesh_;  // centred on the origin
  Double3 size_;
  double frontal_area_ = 0;
  double scale_ = 1;
};

// The area of a mesh's shadow along x.
double frontal_area(const Mesh& mesh);

// Three corners per triangle, in the lattice's coordinates.
std::vector<Double3> lattice_corners(const Mesh& mesh, double spacing);

}  // namespace dynascope::fluid
