// The result of one case.
#pragma once

#include <algorithm>
#include "sim/sweep/plan.h"

namespace dynascope::sweep {

using Measures = std::vector<std::pair<std::string, double>>;

inline double measure_in(const Measures& measures, const std::string& name) {
  const auto found = std::ranges::find(measures, name, &Measures::value_type::first);
  return found == measures.end() ? kUndefined : found->second;
}

struct Outcome {
  Case given;
  std::string status = "pending";  // or done, diverged, or failed if its values were refused
  std::string message;             // why, or the simulation's warnings
  Index steps = 0;
  double time = 0;
  std::string state_hash;
  Measures measures;
  std::vector<double> at_targets;  // of a fit: at each point of each target
  // Of a study of convergence: the measures at the very time of the end, which the last step may have passed.
  Measures on_time;

  [[nodiscard]] double measure(const std::string& name) const { return measure_in(measures, name); }
};

// By the case's number.
using Outcomes = std::map<Index, Outcome>;

}  // namespace dynascope::sweep
