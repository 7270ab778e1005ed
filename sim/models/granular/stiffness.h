// How stiff grains must be for a scene, so that none is pushed through a wall.
#pragma once

#include "kernels/granular/particle_system.h"
#include "sim/base/settings.h"

namespace dynascope::granular {

struct Stiffness {
  double young;       // for Hertz's law
  double spring = 0;  // for the linear one
};

Stiffness chosen_stiffness(const Settings& settings, const SystemSetup& system, double object_speed);

}  // namespace dynascope::granular
