// The numbers that sum a run up, as people quote them.
#pragma once

#include <span>

#include "sim/engine/simulation.h"

namespace dynascope {

// "0.306 ± 0.004 N", to the digits that the error leaves. An error that is not finite is left out.
std::string format_estimate(double value, double error, const std::string& unit);

// Those of the named metrics that are defined. One that has a mean with an error gives way to that.
std::vector<Derived> headlines(const SimulationType& type, const std::vector<std::string>& names,
                               std::span<const double> metrics);

// Every metric that is defined, with its error if it has one.
std::vector<Derived> all_results(const SimulationType& type, std::span<const double> metrics);

}  // namespace dynascope
