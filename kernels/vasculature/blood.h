// Poiseuille flow in a network, and where its red cells go.
#pragma once

#include "kernels/graph/downstream.h"
#include "kernels/graph/kirchhoff.h"
#include "kernels/vasculature/network.h"

namespace dynascope::vasculature {

struct BloodLaw {
  float plasma_viscosity = 1.2F;  // mPa s
  float haematocrit = 0.45F;      // of the blood that enters
  bool separates = true;          // whether red cells favour the faster branch
  double tolerance = 1e-10;
};

class Blood {
 public:
  explicit Blood(Network& network);

  // Finds the flow for the present viscosities, starting from the last pressures, and then the haematocrits. Returns
  // the largest gap that is left between a haematocrit and the one that its viscosity was taken at.
  float update(const BloodLaw& law);
  [[nodiscard]] const graph::Balance& balance() const { return balance_; }

 private:
  Network& network_;
  graph::Kirchhoff kirchhoff_;
  graph::Downstream downstream_;
  Growing<double> resistances_;
  Growing<double> pressures_;
  Growing<std::uint8_t> is_held_;
  graph::Balance balance_;
};

}  // namespace dynascope::vasculature
