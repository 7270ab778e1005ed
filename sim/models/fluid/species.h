// The species that a scene's flow carries, and what its objects do to each. Values are in the scene's own units.
#pragma once

#include "kernels/fluid/exchange_kernels.h"
#include "sim/base/outputs.h"
#include "sim/base/settings.h"

namespace dynascope::fluid {

constexpr const char* kHeat = "temperature";
constexpr const char* kDye = "dye";
constexpr std::size_t kMaxSpecies = 64;

// Heat or dye first, and then the objects in the role `species`. Each is also the name of a field.
std::vector<std::string> species_names(const Settings& settings);
double diffusivity_of(const Settings& settings, const std::string& species, double viscosity);
// Of the wind, and of openings that give no other.
double ambient_of(const Settings& settings, const std::string& species);

struct GivenCondition {
  SpeciesCondition::Kind kind = SpeciesCondition::Kind::Insulated;
  double value = 0;

  [[nodiscard]] bool passes() const {
    return kind == SpeciesCondition::Kind::Value || (kind == SpeciesCondition::Kind::Flux && value != 0);
  }
};
// What heat.source or dye.source gives the walls that have no condition of their own, and the drawn obstacles.
GivenCondition common_condition(const Settings& settings, const std::string& species);
// Of a wall, a vessel, an inlet or an outlet. `common` is from the above.
GivenCondition condition_of(const Settings& settings, const Object& object, const std::string& species,
                            GivenCondition common);

// Whether it passes through any wall or vessel.
bool passes_walls(const Settings& settings, const std::string& species);
// The range of the temperatures that objects are given, with heat.cold, over heat.difference. It is at least 1.
double given_heat_span(const Settings& settings);

// The keys of a species, of a wall or a vessel, and of an inlet or an outlet.
std::vector<Parameter> species_parameters();
std::vector<Parameter> wall_species_parameters();
std::vector<Parameter> opening_species_parameters();

// Of a wall or an opening, for each species: its value there, and the rate at which it passes.
std::vector<Quantity> contact_metrics(const Settings& settings, const Object& object);
// Conditions that have no effect.
std::vector<std::string> species_warnings(const Settings& settings);

}  // namespace dynascope::fluid
