// What came of one case.
#pragma once

#include "sim/sweep/plan.h"

namespace dynascope::sweep {

struct Outcome {
  Case given;
  std::string status = "pending";  // or done, diverged, or failed if its values were refused
  std::string message;
  Index steps = 0;
  double time = 0;
  std::string state_hash;
  std::vector<std::pair<std::string, double>> measures;
  std::vector<double> at_targets;  // of a fit: at each point of each target

  [[nodiscard]] double measure(const std::string& name) const {
    const auto found = std::ranges::find(measures, name, &std::pair<std::string, double>::first);
    return found == measures.end() ? kUndefined : found->second;
  }
};

// By the case's number.
using Outcomes = std::map<Index, Outcome>;

}  // namespace dynascope::sweep
