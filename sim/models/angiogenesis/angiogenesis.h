// Tumour-induced angiogenesis after Anderson and Chaplain, in days and micrometres.
#pragma once

#include "sim/engine/simulation.h"

namespace dynascope::angiogenesis {

// The model's scales.
constexpr double kTissueSize = 2000;  // µm
constexpr double kTimeUnit = 1.5;     // days

SimulationType simulation_type();

std::shared_ptr<const Schema> schema();

// "tumour", "tumour2", and so on.
inline std::string numbered_key(const std::string& stem, int index) {
  return index == 0 ? stem : stem + std::to_string(index + 1);
}

// Holds when the count `key`, which goes up to `most`, is `least` or more.
inline Condition at_least(const std::string& key, Index least, Index most) {
  Condition condition{key};
  for (Index count = least; count <= most; ++count) condition.values.emplace_back(count);
  return condition;
}

}  // namespace dynascope::angiogenesis
