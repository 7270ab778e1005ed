// What --set and scripts share when they change several of a scene's keys at once.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope {

// Keys are set in the order of this. The tier is first, so that others can refine it. A text or a role comes before
// what it declares, and both before the view of them.
int turn_of(const Schema& schema, std::string_view key);

// A sentence for each thing that keeps a value, just given to this key, from lasting or from having an effect.
std::vector<std::string> why_idle(const Scene& scene, const Settings& parameters, const std::string& key,
                                  bool replays_edits);

}  // namespace dynascope
