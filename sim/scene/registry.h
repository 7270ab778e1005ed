// The simulations and presets that this program has.
#pragma once

#include <string>
#include <vector>

#include "kernels/core/embedded.h"
#include "sim/scene/scene.h"

namespace dynascope {

// A global of this type adds simulations, and presets named "simulation/name.toml", before main() starts.
struct Registration {
  explicit Registration(std::initializer_list<SimulationType (*)()> simulations,
                        std::span<const EmbeddedFile> presets = {}) noexcept;
};

const std::vector<SimulationType>& simulation_types();
// Throws InputError, naming the nearest, if there is none. So does load_preset.
const SimulationType& find_simulation(std::string_view name);

// Each is "simulation/name".
std::vector<std::string> preset_names();
bool is_preset(std::string_view name);
Scene load_preset(std::string_view name);

Scene preset_with(std::string_view name, const Changes& changes);
// The same, from a simulation's defaults.
Scene scene_with(std::string_view simulation, const Changes& changes);

// A preset's name, a scene file, or a file that some simulation takes as its input.
Scene load_scene(const std::string& source);

}  // namespace dynascope
