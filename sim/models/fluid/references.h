// Published results, for validation and for the plots.
#pragma once

#include <array>

#include "sim/models/fluid/scales.h"

namespace dynascope::fluid {

struct Interval {
  double low;
  double high;

  [[nodiscard]] constexpr double middle() const { return (low + high) / 2; }
};

// Schaefer and Turek, Notes Numer. Fluid Mech. 52 (1996). In 2D-2, drag and lift are the peaks.
struct CylinderCase {
  int dimensions;
  double reynolds;
  Interval drag;
  Interval lift;
};
constexpr CylinderCase kSteadyCylinder{2, 20, {5.57, 5.59}, {0.0104, 0.0110}};
constexpr CylinderCase kSheddingCylinder{2, 100, {3.22, 3.24}, {0.99, 1.01}};
constexpr CylinderCase kDuctCylinder{3, 20, {6.05, 6.25}, {0.008, 0.010}};
constexpr Interval kSheddingStrouhal{0.295, 0.305};

// Reynolds number and drag coefficient: Johnson and Patel (1999), and where both give one, their mean with Mittal et
// al. (2008).
constexpr std::array<std::array<double, 2>, 6> kSphereDrag = {
    {{25, 2.37}, {50, 1.58}, {100, 1.09}, {150, 0.894}, {200, 0.790}, {300, 0.663}}};

// Rayleigh number and mean Nusselt number at Pr 0.71: de Vahl Davis, Int. J. Numer. Meth. Fluids 3 (1983).
constexpr std::array<std::array<double, 2>, 4> kCavityNusselt = {
    {{1e3, 1.118}, {1e4, 2.243}, {1e5, 4.519}, {1e6, 8.8}}};

// Chandrasekhar (1961).
constexpr double kOnsetBetweenWalls = 1707.762;
constexpr double kOnsetBetweenSlipFaces = 657.5114;

// At Re 1600, from a spectral simulation on 512^3 points (High-Order CFD Workshop, case C3.5).
constexpr double kVortexPeakDissipation = 0.01285753;

// The references that apply to these settings.
std::vector<Reference> references_for(const Scales& scales);

}  // namespace dynascope::fluid
