#include "sim/scene/assignments.h"

#include <fmt/format.h>

#include <algorithm>

namespace dynascope {

int turn_of(const Schema& schema, std::string_view key) {
  if (key == "quality") return -1;
  if (schema.declares_others(key) || schema.is_role_key(key)) return 0;
  if (View::owns(key)) return key.ends_with(".type") ? 3 : 4;
  return key == "pattern" ? 1 : 2;
}

std::vector<std::string> why_idle(const Scene& scene, const Settings& parameters, const std::string& key,
                                  bool replays_edits) {
  std::vector<std::string> sentences;
  if (!parameters.schema().has(key)) return sentences;
  if (scene.input && key == scene.type->input.replaced_key) sentences.push_back(key + " has no effect with an input.");
  if (const auto edit = std::ranges::find(scene.edits, key, &Edit::key); edit != scene.edits.end() && replays_edits)
    sentences.push_back(fmt::format("{} is changed again by the scene's edit at step {}.", key, edit->step));
  for (const std::string& cause : parameters.unmet_conditions(parameters.schema()[key]))
    sentences.push_back(fmt::format("{} has no effect while {}.", key, cause));
  return sentences;
}

}  // namespace dynascope
