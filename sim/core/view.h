// How a scene is shown: the camera, the playback and the layers. None of it affects the run.
#pragma once

#include <string>
#include <vector>

#include "sim/core/simulation.h"

namespace dynascope {

struct Layer {
  std::string name;
  std::string type;
  Settings settings;

  bool operator==(const Layer&) const = default;
};

struct View {
  View();
  explicit View(const SimulationType& simulation);

  Settings settings;
  Settings brush;  // empty if the simulation has none
  std::vector<Layer> layers;
  std::vector<std::string> pinned;   // parameters with a slider in the overlay
  std::vector<std::string> plotted;  // metrics

  // Throws InputError if there is none.
  Layer& layer(std::string_view name);
  // Keeps what still applies when a simulation's outputs change. An output that has gone gives way to the one in its
  // place.
  void adapt(const SimulationType& from, const SimulationType& to);

  bool operator==(const View&) const = default;
};

constexpr std::size_t kMostLayers = 16;

// The kinds of layer that can show at least one of a simulation's outputs.
std::vector<std::string> layer_types(const SimulationType& simulation);
// With default settings. Throws InputError for a type that layer_types does not list.
Layer make_layer(const SimulationType& simulation, const std::string& name, const std::string& type);
void look_from_above(Settings& view);
// For a scene that gives none: the first field in a way that suits its dimensions, and every other output.
View default_view(const SimulationType& simulation);

// What a kind of layer draws of a surface; nothing for the other kinds.
std::optional<Quantity::On> surface_part(const std::string& type);
bool can_colour(const Quantity& attribute, const std::string& type);
// The field or attribute that colours a layer; null for a plain colour.
const Quantity* colouring(const SimulationType& simulation, const Layer& layer);

}  // namespace dynascope
