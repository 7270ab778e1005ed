// The objects of all three forms: tumours, implants, parent vessels, pellets and drugs.
#pragma once

#include "kernels/core/grid.h"
#include "sim/base/settings.h"

namespace dynascope::angiogenesis {

// With the stock objects, which the counts `tumours`, `implants` and `parents` put in use.
void add_roles(Schema& schema);

std::vector<std::string> drug_names(const Settings& settings);

// A point that an object gives either as fractions of the coupled form's tissue, or in µm.
struct PlaceKeys {
  const char* fractions;
  const char* micrometres;
  const char* uses_micrometres;
};

constexpr PlaceKeys kCentreKeys{"position", "at", "uses_at"};
constexpr PlaceKeys kInletKeys{"from", "inlet_at", "uses_inlet_at"};
constexpr PlaceKeys kOutletKeys{"to", "outlet_at", "uses_outlet_at"};

// From the tissue's corner, which lies at `origin`. Throws InputError, naming the object, if it is outside the tissue.
Float3 place_of(const Settings& settings, const Object& object, const PlaceKeys& keys, const Grid& grid,
                Double3 origin = {});

// A warning for each role whose declared objects these settings leave out.
std::vector<std::string> unused_objects(const Settings& settings);

}  // namespace dynascope::angiogenesis
