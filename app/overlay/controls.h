// ImGui controls, generated from parameters' declarations.
#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <optional>

#include "sim/base/settings.h"

namespace dynascope {

using OnChange = std::function<void(const std::string& key, const Value& value)>;

// Returns a new value when there is one: at once for a live parameter, and on release for one that restarts the run.
std::optional<Value> parameter_control(const Parameter& parameter, const Value& value);

// Every active parameter, under its group's heading.
void settings_controls(const Settings& settings, const OnChange& on_change);

// A small panel at the top right, clear of so much of the top left corner.
void pinned_controls(const Settings& settings, std::vector<std::string> keys, glm::vec2 taken,
                     const OnChange& on_change);

}  // namespace dynascope
