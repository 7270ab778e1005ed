// The grid that the settings describe. Lengths are in metres.
#pragma once

#include "kernels/fluid/field_kernels.h"
#include "sim/engine/simulation.h"

namespace dynascope::fluid {

struct Domain {
  explicit Domain(const Settings& settings);

  LatticeGrid grid;
  double spacing;

  [[nodiscard]] bool is_2d() const { return grid.dimensions == 2; }
  // The axis of lift, and against gravity.
  [[nodiscard]] int up() const { return grid.dimensions - 1; }
  [[nodiscard]] Double3 size() const { return grid.cells.as<double>() * spacing; }
  [[nodiscard]] Double3 in_metres(Double3 cells) const { return (cells + Double3{0.5, 0.5, 0.5}) * spacing; }
  [[nodiscard]] Double3 in_cells(Double3 metres) const { return metres * (1 / spacing) - Double3{0.5, 0.5, 0.5}; }
};

Storage storage_of(const Settings& settings);
// Moment storage always uses the regularised collision, whatever `collision` says.
bool is_regularised(const Settings& settings);
Collision trt_collision(double relaxation_time);
Collision collision_of(const Settings& settings, double relaxation_time);
Subsampling subsampling_of(const Settings& settings, Int3 cells);
GridShape field_grid(const Subsampling& subsampling, double spacing);

}  // namespace dynascope::fluid
