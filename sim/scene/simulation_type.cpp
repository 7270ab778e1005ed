#include "sim/scene/simulation_type.h"

namespace dynascope {

Applies SimulationType::effect_of(const Settings& before, const std::string& key, const Settings& after) const {
  using enum Applies;
  Applies effect = Live;
  bool is_used = false;
  // An object that is added, removed or given another role has the key in one schema, or differently in each.
  for (const Settings* settings : {&before, &after}) {
    if (!settings->schema().has(key)) continue;
    effect = std::min(effect, settings->schema()[key].applies);
    is_used = is_used || settings->is_active(settings->schema()[key]) || !key.ends_with(".role");
  }
  if (!is_used || effect == OnRestart || (needs_restart != nullptr && needs_restart(before, after))) return OnRestart;
  if (effect == Live) return needs_rebuild != nullptr && needs_rebuild(before, after) ? OnRebuild : Live;
  return specialised == nullptr || &specialised(before) == &specialised(after) ? OnRebuild : OnRestart;
}

std::vector<std::string> SimulationType::first_plots() const {
  constexpr std::size_t kMost = 4;
  std::vector<std::string> names;
  for (const Quantity& metric : metrics) {
    if (metric.is_headline && names.size() < kMost) names.push_back(metric.name);
  }
  return names.empty() ? std::vector{metrics.front().name} : names;
}

}  // namespace dynascope
