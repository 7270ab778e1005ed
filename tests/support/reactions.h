// Reactions from their equations, for tests.
#pragma once

#include "sim/engine/run.h"
#include "sim/scene/registry.h"

namespace dynascope {

// With cells of size 1.
inline Scene reaction_on(Int3 cells, const std::string& equations, Changes changes = {}) {
  const Index dimensions = cells.z > 1 ? 3 : 1 + (cells.y > 1 ? 1 : 0);
  changes.insert(changes.begin(), {{"equations", equations},
                                   {"dimensions", dimensions},
                                   {"size", cells.as<double>()},
                                   {"resolution", Index{std::max({cells.x, cells.y, cells.z})}}});
  return scene_with("reaction", changes);
}

inline std::vector<double> values_of(const Run& run, const std::string& name) {
  return fetch_values(run.executor(), run.simulation().field(name));
}

inline std::string derived_row(const Run& run, const std::string& label) {
  for (const Derived& row : run.simulation().derived()) {
    if (row.label == label) return row.value;
  }
  return {};
}

}  // namespace dynascope
