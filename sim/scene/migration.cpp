#include "sim/scene/migration.h"

#include <algorithm>

namespace dynascope {

void migrate(const SimulationType& type, const std::vector<std::string>& listed, bool has_input, Settings& settings) {
  const auto& [reading, physics] = type.added_keys;
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (!parameter.object.empty()) continue;
    const auto is_among = [&](const Changes& changes) {
      return std::ranges::count(changes, parameter.key, &Changes::value_type::first) > 0;
    };
    if ((is_among(reading) || is_among(physics)) == (std::ranges::count(listed, parameter.key) > 0)) return;
  }
  for (const auto& [key, value] : physics) settings.set(key, value);
  for (const auto& [key, value] : has_input ? reading : Changes()) settings.set(key, value);
}

void forget_migrated_reading(const SimulationType& type, Settings& settings) {
  const Changes& reading = type.added_keys.reading;
  if (!std::ranges::all_of(reading, [&](const auto& change) { return settings[change.first] == change.second; }))
    return;
  for (const auto& [key, value] : reading) settings.set(key, settings.schema()[key].initial);
}

}  // namespace dynascope
