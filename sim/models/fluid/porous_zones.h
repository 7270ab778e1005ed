// Objects that the fluid passes through against a resistance, such as a filter, a radiator or a hedge.
#pragma once

#include <map>

#include "kernels/fluid/refined_lattice.h"
#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

class PorousZones {
 public:
  // Throws InputError, naming the object at fault.
  PorousZones(const Setup& setup, const Domain& domain, RefinedLattice& lattice);

  // Gives the lattice their resistances, in its present units.
  void send(const Scales& scales);
  // The force on each, in N, by its name.
  [[nodiscard]] std::map<std::string, std::vector<double>> metrics(const Scales& scales) const;

 private:
  struct Zone {
    Object object;
    std::vector<Buffer<PorousCell>> cells;  // in each block
  };

  [[nodiscard]] PorousZone in_block(const Zone& zone, std::size_t block, const Scales& scales) const;

  RefinedLattice& lattice_;
  std::vector<Zone> zones_;
};

}  // namespace dynascope::fluid
