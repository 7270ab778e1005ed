// The grid that the settings describe. Lengths are in metres.
#pragma once

#include "kernels/fluid/field_kernels.h"
#include "sim/engine/simulation.h"

namespace dynascope::fluid {

constexpr Double3 kUsualSize{3, 1.5, 1.5};

// Whether the domain is to be fitted round the objects.
inline bool is_fitted(const Settings& settings) { return settings.vector("size") == Double3{}; }
// No side is under a millimetre. It is the usual size if none is given.
Double3 given_size(const Settings& settings);

// The usual one, if it is left to be chosen.
int resolution_of(const Settings& settings);

// Unit vectors: with the wind, across it and level, and across it and up. In 2D the second is the direction of lift.
std::array<Double3, 3> wind_axes(const Settings& settings);

struct Domain {
  explicit Domain(const Settings& settings) : Domain(settings, given_size(settings), resolution_of(settings)) {}
  Domain(const Settings& settings, Double3 size, int resolution);

  // As if all of it had the cells of its finest level.
  LatticeGrid grid;
  double spacing;
  Double3 origin;  // its lowest corner
  int levels = 1;
  Storage storage;
  double stored_share = 1;        // about how much of a sparse grid is stored
  std::optional<Box> near_field;  // where a far field lies round it

  // Of one that has a single level.
  [[nodiscard]] Domain with_levels(int count) const;
  [[nodiscard]] LatticeGrid root_grid() const;
  // The size of the root's cells and steps, in the finest.
  [[nodiscard]] int root_stride() const { return 1 << (levels - 1); }
  // Of the root.
  [[nodiscard]] int resolution() const { return std::max({grid.cells.x, grid.cells.y, grid.cells.z}) >> (levels - 1); }
  [[nodiscard]] double longest_side() const { return (resolution() << (levels - 1)) * spacing; }
  [[nodiscard]] Box shown() const { return near_field.value_or(bounds()); }
  [[nodiscard]] bool is_2d() const { return grid.dimensions == 2; }
  // The axis of lift, and against gravity.
  [[nodiscard]] int up() const { return grid.dimensions - 1; }
  [[nodiscard]] Double3 size() const { return grid.cells.as<double>() * spacing; }
  [[nodiscard]] Box bounds() const { return {origin, origin + size()}; }
  [[nodiscard]] Double3 in_metres(Double3 cells) const { return (cells + Double3{0.5, 0.5, 0.5}) * spacing + origin; }
  [[nodiscard]] Double3 in_cells(Double3 metres) const {
    return (metres - origin) * (1 / spacing) - Double3{0.5, 0.5, 0.5};
  }
};

inline constexpr std::array kStorageNames = {"fp32", "fp16", "moments32", "moments16"};
// A 2D flow that turns out to be turbulent or refined takes moments instead, if it allows them.
Storage storage_of(const Settings& settings);
bool allows_moments(const Settings& settings);
// Moment storage always uses the regularised collision, whatever `collision` says.
bool is_regularised(const Settings& settings);
Collision trt_collision(double relaxation_time);
Collision collision_of(const Settings& settings, double relaxation_time);
Subsampling subsampling_of(const Settings& settings, Int3 cells);
GridShape field_grid(const Subsampling& subsampling, double spacing, Double3 origin = {});

}  // namespace dynascope::fluid
