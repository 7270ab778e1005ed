// The grid, the boundaries and the orders that a reaction's settings give.
#pragma once

#include "kernels/reaction/fields.h"
#include "sim/engine/simulation.h"

namespace dynascope::reaction {

struct Domain {
  // Throws InputError if boundaries contradict each other.
  Domain(const Settings& settings, const std::vector<std::string>& species);

  FieldGrid grid;
  GridShape shape;
  Double3 size;  // 0 along an axis that it lacks
  std::vector<double> orders;
  HistoryKind history;

  [[nodiscard]] int dimensions() const { return grid.layout.dimensions; }
  // "(1.5, 2)".
  [[nodiscard]] std::string place_of(Int3 cell) const;
};

BoundaryValues boundary_values(const Settings& settings, const std::vector<std::string>& species);

}  // namespace dynascope::reaction
