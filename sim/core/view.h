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

  Settings settings;
  std::vector<Layer> layers;
  std::vector<std::string> pinned;   // parameters with a slider in the overlay
  std::vector<std::string> plotted;  // metrics

  // Throws InputError if there is none.
  Layer& layer(std::string_view name);

  bool operator==(const View&) const = default;
};

constexpr std::size_t kMostLayers = 16;

// The kinds of layer that can show at least one of a simulation's outputs.
std::vector<std::string> layer_types(const SimulationType& simulation);
// With default settings. Throws InputError for a type that layer_types does not list.
Layer make_layer(const SimulationType& simulation, const std::string& name, const std::string& type);
// For a scene that names none: a slice of the first field, and every network and mesh.
std::vector<Layer> default_layers(const SimulationType& simulation);

// The field or node attribute that colours a layer; null for a plain colour.
const Quantity* colouring(const SimulationType& simulation, const Layer& layer);

}  // namespace dynascope
