// Synthetic turbulence for the tunnel's inlet: a frozen field of random waves that the wind carries in (Kraichnan,
// 1970).
#pragma once

#include "kernels/fluid/open_boundaries.h"
#include "sim/models/fluid/arrangement.h"

namespace dynascope::fluid {

// In m. The stock of waves is centred on it.
double eddy_size_of(const Settings& settings, const Domain& domain, const Body* wall);
bool has_inlet_turbulence(const Settings& settings, const Domain& domain);

class InletTurbulence {
 public:
  // Throws InputError if the cells at the inlet are too large for the eddies.
  InletTurbulence(Executor& executor, const Settings& settings, const Arrangement& arrangement, std::uint64_t seed);

  [[nodiscard]] bool empty() const { return waves_.size() == 0; }
  // After the wind has covered this many cells.
  [[nodiscard]] Gusts at(double travelled) const {
    return {waves_.data(), static_cast<int>(waves_.size()), static_cast<float>(std::fmod(travelled, period_))};
  }

 private:
  Buffer<Gusts::Wave> waves_;
  double period_ = 1;  // along x, so that a float holds the distance however long the run is
};

}  // namespace dynascope::fluid
