// Cases that are run once for each storage.
#pragma once

#include "sim/engine/run.h"
#include "validation/validation.h"

namespace dynascope::fluid {

struct StorageCase {
  enum class Quick : std::uint8_t { None, Fp32, All };
  std::string name;
  Quick quick;  // which storages run without --full
  std::function<std::vector<Check>(Executor&, const std::string& storage)> run;
};

std::vector<StorageCase> published_cases();
// These run once, with the default storage.
std::vector<Validation> internal_flows();
std::vector<Validation> turbulent_flows();
std::vector<Validation> heat_transfer();
std::vector<Validation> refined_cases();

// Runs until a metric changes by less than `change`, relatively, over `interval` seconds, or to `end`.
void settle(Run& run, const std::string& metric, double interval, double change, const Moment& end = {});

}  // namespace dynascope::fluid
