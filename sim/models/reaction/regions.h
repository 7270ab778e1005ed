// A reaction's objects: those that shape the domain, and regions with their own parameters and initial values.
#pragma once

#include "sim/models/reaction/domain.h"
#include "sim/models/reaction/model.h"

namespace dynascope::reaction {

// A region has a key for each parameter and species of the equations.
void add_roles(Schema& schema, const Model& model);

// Cuts a mask, which may be empty, to the domain's objects, and gives each region's cells its label. It stays empty if
// there are no objects. Throws InputError.
void mark_objects(const Setup& setup, const Domain& domain, std::vector<double>& mask);

// The label of the first region. The others follow, in the scene's order.
constexpr int kFirstRegionLabel = 2;

struct OwnValue {
  int label;
  int index;  // of the parameter or the species
  double value;
};

// In order of their labels. Throws InputError past kMaxOwnValues.
constexpr std::size_t kMaxOwnValues = 64;
std::vector<OwnValue> own_parameters(const Settings& settings, const Model& model);
std::vector<OwnValue> own_starts(const Settings& settings, const Model& model);

}  // namespace dynascope::reaction
