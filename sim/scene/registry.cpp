#include "sim/scene/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

struct Registered {
  std::vector<SimulationType (*)()> simulations;
  std::vector<EmbeddedFile> presets;
};

Registered& registered() {
  static Registered all;
  return all;
}

std::span<const EmbeddedFile> presets() { return registered().presets; }

}  // namespace

Registration::Registration(std::initializer_list<SimulationType (*)()> simulations,
                           std::span<const EmbeddedFile> presets) noexcept {
  std::ranges::copy(simulations, std::back_inserter(registered().simulations));
  std::ranges::copy(presets, std::back_inserter(registered().presets));
}

const std::vector<SimulationType>& simulation_types() {
  static const std::vector<SimulationType> types = [] {
    std::vector<SimulationType> made;
    for (const auto make : registered().simulations) made.push_back(make());
    return made;
  }();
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
  for (const EmbeddedFile& file : presets()) names.emplace_back(file.name.substr(0, file.name.rfind('.')));
  return names;
}

bool is_preset(std::string_view name) { return !find_embedded(presets(), fmt::format("{}.toml", name)).empty(); }

Scene load_preset(std::string_view name) {
  if (!is_preset(name)) {
    throw InputError(fmt::format("there is no file or preset {}. {}", quote(name), suggest(name, preset_names())));
  }
  return parse_scene(find_embedded(presets(), fmt::format("{}.toml", name)), name);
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
    const InputKind* kind = type.input.detect(source);
    if (kind == nullptr) continue;
    Scene scene = load_preset(kind->preset);
    scene.set_input(source);
    return scene;
  }
  return read_scene(source);
}

}  // namespace dynascope
