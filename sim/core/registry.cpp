#include "sim/core/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/embedded.h"
#include "kernels/core/error.h"
#include "sim/angiogenesis/angiogenesis.h"
#include "sim/core/scene_file.h"
#include "sim/fluid/fluid.h"
#include "sim/geometry/geometry.h"
#include "sim/granular/granular.h"
#include "sim/io/text.h"
#include "sim/neural_gas/neural_gas.h"
#include "sim/reaction/reaction.h"

namespace dynascope {

std::span<const EmbeddedFile> preset_files();

const std::vector<SimulationType>& simulation_types() {
  static const std::vector<SimulationType> types = {
      angiogenesis::simulation_type(), fluid::simulation_type(),    reaction::simulation_type(),
      geometry::simulation_type(),     granular::simulation_type(), neural_gas::simulation_type(),
  };
  return types;
}

const SimulationType& find_simulation(std::string_view name) {
  std::vector<std::string> names;
  for (const SimulationType& type : simulation_types()) {
    if (type.name == lower_case(name)) return type;
    names.push_back(type.name);
  }
  throw InputError(fmt::format("unknown simulation {}. {}", quote(name), suggest(name, names)));
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : preset_files()) names.emplace_back(file.name.substr(0, file.name.rfind('.')));
  return names;
}

bool is_preset(std::string_view name) { return !find_embedded(preset_files(), fmt::format("{}.toml", name)).empty(); }

Scene load_preset(std::string_view name) {
  if (!is_preset(name)) {
    throw InputError(fmt::format("there is no file or preset {}. {}", quote(name), suggest(name, preset_names())));
  }
  return parse_scene(find_embedded(preset_files(), fmt::format("{}.toml", name)), name);
}

namespace {

Scene changed(Scene scene, const Changes& changes) {
  for (const auto& [key, value] : changes) scene.parameters.set(key, value);
  scene.follow_parameters();
  return scene;
}

}  // namespace

Scene preset_with(std::string_view name, const Changes& changes) { return changed(load_preset(name), changes); }

Scene scene_with(std::string_view simulation, const Changes& changes) {
  return changed(Scene(find_simulation(simulation)), changes);
}

Scene load_scene(const std::string& source) {
  const std::string extension = extension_of(source);
  std::error_code ignored;
  if (is_preset(source) || (extension.empty() && !std::filesystem::exists(source, ignored))) return load_preset(source);
  if (std::optional<Scene> scene = scene_in_picture(source)) return *scene;
  for (const SimulationType& type : simulation_types()) {
    const InputKind* kind = type.takes(source);
    if (kind == nullptr) continue;
    Scene scene = load_preset(kind->preset);
    scene.set_input(source);
    return scene;
  }
  return read_scene(source);
}

}  // namespace dynascope
