// The cases of `dynascope validate`: computed values beside analytic and published ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "kernels/core/executor.h"

namespace dynascope {

// A computed value beside its reference. It passes if they differ by no more than the tolerance, so never as NaN.
struct Check {
  std::string name;
  double value;
  double reference;
  double tolerance;
  // Of a check that the manual lists as a miss: the error that it is known to have.
  double known_error = 0;

  [[nodiscard]] bool passes() const { return std::abs(value - reference) <= tolerance; }
  // It does not pass, but is no worse than it is known to be.
  [[nodiscard]] bool is_known_miss() const { return !passes() && std::abs(value - reference) <= known_error; }
};

// These keep a NaN, which std::max and std::min drop, so that a check of the worst of many values fails by it.
inline double strict_max(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }
inline double strict_min(double a, double b) { return std::isnan(b) ? b : std::min(a, b); }

struct Validation {
  std::string name;
  bool is_long;
  std::function<std::vector<Check>(Executor&)> run;
};

// Each is named "group/case".
std::vector<Validation> all_validations();

namespace angiogenesis {
std::vector<Validation> validations();
std::vector<Validation> flow_validations();
std::vector<Validation> tissue_validations();
std::vector<Validation> graph_validations();
}  // namespace angiogenesis
namespace fluid {
std::vector<Validation> validations();
}  // namespace fluid
namespace geometry {
std::vector<Validation> validations();
}  // namespace geometry
namespace granular {
std::vector<Validation> contact_validations();
std::vector<Validation> bulk_validations();
}  // namespace granular
namespace neural_gas {
std::vector<Validation> validations();
}  // namespace neural_gas
namespace reaction {
std::vector<Validation> validations();
}  // namespace reaction
namespace sweep {
std::vector<Validation> validations();
}  // namespace sweep

}  // namespace dynascope
