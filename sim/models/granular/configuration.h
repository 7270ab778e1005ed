// From settings to what the solver needs: the container, the grains' shapes and sizes, the physics and the inlets.
#pragma once

#include "kernels/granular/particle_system.h"
#include "sim/models/granular/containers.h"

namespace dynascope::granular {

Double3 gravity_of(const Settings& settings);

// Everything here throws InputError for settings that cannot work.
class Configuration {
 public:
  explicit Configuration(const Setup& setup);

  [[nodiscard]] const Container& container() const { return container_; }
  [[nodiscard]] const SystemSetup& system() const { return system_; }
  // The volume-equivalent diameter of a median grain of the first kind.
  [[nodiscard]] double diameter() const { return diameter_; }
  [[nodiscard]] double grain_mass() const;

  [[nodiscard]] Physics physics(const Settings& settings, double time) const;
  [[nodiscard]] Inlet start() const;
  [[nodiscard]] Inlet inlet(const Settings& settings) const;

 private:
  void size_grains(const Settings& settings);
  [[nodiscard]] Inlet sites_in(const Region& region, const char* name) const;

  Container container_;
  SystemSetup system_{};
  double diameter_ = 0;
  Inlet mix_{};
};

}  // namespace dynascope::granular
