#include "sim/core/migration.h"

namespace dynascope {
namespace {

using namespace std::string_literals;

Changes earlier_reading(const SimulationType& type) {
  if (type.name == "fluid") return {{"scan_axes", "stored"s}, {"channel", Index{1}}, {"frame", Index{1}}};
  if (type.name != "geometry" && type.name != "neural-gas") return {};
  return {{"columns", "numeric"s}, {"input.unit", "plain"s},     {"input.height_unit", "auto"s},
          {"no_data", ""s},        {"input.keep_flagged", true}, {"input.decimal_comma", true}};
}

Changes earlier_physics(const SimulationType& type) {
  return type.name == "fluid" ? Changes{{"smooth_start", false}} : Changes();
}

}  // namespace

void migrate(const SimulationType& type, const std::vector<std::string>& listed, bool has_input, Settings& settings) {
  const Changes reading = earlier_reading(type);
  const Changes physics = earlier_physics(type);
  for (const Parameter& parameter : settings.schema().parameters()) {
    const auto is_among = [&](const Changes& changes) {
      return std::ranges::count(changes, parameter.key, &Changes::value_type::first) > 0;
    };
    if ((is_among(reading) || is_among(physics)) == (std::ranges::count(listed, parameter.key) > 0)) return;
  }
  for (const auto& [key, value] : physics) settings.set(key, value);
  for (const auto& [key, value] : has_input ? reading : Changes()) settings.set(key, value);
}

void forget_migrated_reading(const SimulationType& type, Settings& settings) {
  const Changes reading = earlier_reading(type);
  if (!std::ranges::all_of(reading, [&](const auto& change) { return settings[change.first] == change.second; }))
    return;
  for (const auto& [key, value] : reading) settings.set(key, settings.schema()[key].initial);
}

}  // namespace dynascope
