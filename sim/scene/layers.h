// The ways of drawing an output, and their settings.
#pragma once

#include <string>
#include <vector>

#include "sim/scene/simulation_type.h"

namespace dynascope {

// The limit of a setting that has none.
constexpr double kAnyValue = 1e30;
constexpr std::size_t kMaxLayers = 16;

struct Layer {
  std::string name;
  std::string type;
  Settings settings;

  bool operator==(const Layer&) const = default;
};

// The kinds of layer that can show at least one of a simulation's outputs.
std::vector<std::string> layer_types(const SimulationType& simulation);

// With default settings. Throws InputError for a type that layer_types does not list.
Layer make_layer(const SimulationType& simulation, const std::string& name, const std::string& type);

// What a kind of layer draws of a surface; nothing for the other kinds.
std::optional<Quantity::On> surface_part(const std::string& type);
inline bool draws_vectors(const Layer& layer) { return layer.type == "streamlines" || layer.type == "arrows"; }
bool can_colour(const Quantity& attribute, const std::string& type);

// The field or attribute that colours a layer; null for a plain colour.
const Quantity* colouring(const SimulationType& simulation, const Layer& layer);

}  // namespace dynascope
