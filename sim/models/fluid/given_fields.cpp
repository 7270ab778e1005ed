#include "sim/models/fluid/given_fields.h"

#include "kernels/fluid/assign_kernels.h"

namespace dynascope::fluid {

double speed_implied(const Lattice& lattice, const std::string& name, const float* values, const Fields::Units& units) {
  if (name != "velocity" && name != "pressure") return 0;
  const Statistics found =
      reduce(lattice.executor(), cell_count(lattice.cells()), GatherStatistics{{values, name == "velocity" ? 3 : 1}});
  if (name == "velocity") return found.high;
  const double excess = std::max(found.high - units.pressure_offset, units.pressure_offset - found.low);
  return units.speed * std::sqrt(2 * excess / units.pressure);
}

void assign_field(Lattice& lattice, const std::string& name, const float* values, const Fields::Units& units) {
  using enum AssignField::Target;
  const auto assign = [&](AssignField::Target target, double offset, double unit, float* species) {
    for_each_cell(lattice.executor(), lattice.own(),
                  AssignField{lattice.reader(), target, values, static_cast<float>(offset),
                              static_cast<float>(1 / unit), species});
  };
  if (name == "velocity") {
    assign(Velocity, 0, units.speed, nullptr);
  } else if (name == "pressure") {
    assign(Density, units.pressure_offset, units.pressure / 3, nullptr);
  } else {
    return assign(Species, units.scalar_offset, units.scalar_scale, lattice.transport()->values(units.species));
  }
  // So that the walls forget the old flow.
  lattice.scale_flow(1);
}

}  // namespace dynascope::fluid
