// Contact laws and the critical time step, from material properties.
#pragma once

#include "kernels/granular/contact_law.h"

namespace dynascope::granular {

struct Material {
  double young = 1e7;
  double poisson = 0.3;
  double stiffness = 1e4;  // of the linear law, between two bodies of it
  double restitution = 0.5;
  double friction = 0.5;
  double rolling = 0;
  double cohesion = 0;

  bool operator==(const Material&) const = default;
};

// Two grains use the mean of their restitutions, frictions and cohesions. Against a wall, the wall's values are used.
ContactLaw make_law(bool is_hertz, const Material& grain, const Material& other, bool other_is_wall);

// As fractions of the critical step.
constexpr double kDefaultStep = 0.15;
constexpr double kMaxStep = 0.4;

// Rayleigh's time for Hertz's law, and for the linear law a quarter of the time that two such grains are in contact.
double critical_step(bool is_hertz, const Material& material, double density, double radius);

}  // namespace dynascope::granular
