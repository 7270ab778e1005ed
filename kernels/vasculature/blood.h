// Poiseuille flow in a network, and the distribution of its red cells.
#pragma once

#include "kernels/graph/kirchhoff.h"
#include "kernels/graph/topological_sweep.h"
#include "kernels/vasculature/network.h"

namespace dynascope::vasculature {

struct BloodParameters {
  float plasma_viscosity = 1.2F;  // mPa s
  float haematocrit = 0.45F;      // of the blood that enters
  bool separates = true;          // whether red cells favour the faster branch
  double tolerance = 1e-10;
};

class Blood {
 public:
  explicit Blood(Network& network);

  // Solves the flow for the current viscosities, starting from the last pressures, and then the haematocrits. Returns
  // the largest remaining difference between a haematocrit and the one used for its viscosity.
  float update(const BloodParameters& params);
  [[nodiscard]] const graph::Balance& balance() const { return balance_; }

 private:
  Network& network_;
  graph::KirchhoffSolver kirchhoff_;
  graph::TopologicalSweep downstream_;
  Growing<double> resistances_;
  Growing<double> pressures_;
  Growing<std::uint8_t> is_boundary_;
  graph::Balance balance_;
};

}  // namespace dynascope::vasculature
