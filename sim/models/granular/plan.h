// From settings to what the solver needs: the container, the grains' shapes and sizes, the physics and the inlets.
#pragma once

#include "kernels/granular/bed.h"
#include "sim/models/granular/containers.h"

namespace dynascope::granular {

Double3 gravity_of(const Settings& settings);

// Everything here throws InputError for settings that cannot work.
class Plan {
 public:
  explicit Plan(const Setup& setup);

  [[nodiscard]] const Container& container() const { return container_; }
  [[nodiscard]] const BedSetup& bed() const { return bed_; }
  // Of the sphere with the volume of a middling grain of the first kind.
  [[nodiscard]] double diameter() const { return diameter_; }
  [[nodiscard]] double grain_mass() const;

  [[nodiscard]] Physics physics(const Settings& settings, double time) const;
  [[nodiscard]] Inlet start() const;
  [[nodiscard]] Inlet inlet(const Settings& settings) const;

 private:
  void size_grains(const Settings& settings);
  [[nodiscard]] Inlet sites_in(const Region& region, const char* name) const;

  Container container_;
  BedSetup bed_{};
  double diameter_ = 0;
  Inlet mix_{};
};

}  // namespace dynascope::granular
