// From settings to what the solver needs: the domain, the grains' shapes and sizes, the physics and the inlets.
#pragma once

#include "kernels/granular/particle_system.h"
#include "sim/models/granular/wall_layout.h"

namespace dynascope::granular {

// The input mesh, a built-in one, or one with no walls.
Container container_of(const Setup& setup);
Double3 gravity_of(const Settings& settings);
// Of the keys that give a wall its material, as in "wall.".
std::string material_prefix(const Settings& settings, const Object& wall);

// Everything here throws InputError for settings that cannot work.
class Configuration {
 public:
  Configuration(const Setup& setup, Container container, const WallLayout& walls);

  [[nodiscard]] const Container& container() const { return container_; }
  [[nodiscard]] const std::vector<Object>& kinds() const { return kinds_; }
  [[nodiscard]] const SystemSetup& system() const { return system_; }
  // The volume-equivalent diameter of a median grain of the first kind.
  [[nodiscard]] double diameter() const { return diameter_; }
  [[nodiscard]] double grain_mass() const;

  [[nodiscard]] double mean_grain_mass() const { return mean_grain_mass_; }
  // Refuses an object that has no point within `reach` of the domain.
  void check_within_domain(const Object& object, const Box& bounds, double reach = 0) const;

  // Of walls that were added or changed after the domain was fitted.
  [[nodiscard]] std::vector<std::string> warnings(const WallLayout& walls) const;

  // `object_speed` is the most that any wall object has.
  [[nodiscard]] Physics physics(const Settings& settings, double object_speed) const;
  [[nodiscard]] Inlet start() const;
  [[nodiscard]] Inlet inlet(const Settings& settings, const Object& inlet) const;
  [[nodiscard]] Inlet source(const Settings& settings, const Object& source) const;

 private:
  void fit_domain(const Settings& settings, const WallLayout& walls);
  void check_sizes(const Settings& settings, const WallLayout& walls, bool is_domain_fixed) const;
  void size_grains(const Settings& settings);
  [[nodiscard]] Inlet sites_in(const FeedRegion& region, const char* name) const;

  Container container_;
  SystemSetup system_{};
  double diameter_ = 0;
  double mean_grain_mass_ = 0;
  std::vector<Object> kinds_;
};

}  // namespace dynascope::granular
