// How a scene is shown and measured: the camera, the layers, the probes, the plots and the film. Only a film's keys can
// affect the run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/scene/film.h"
#include "sim/scene/layers.h"
#include "sim/scene/probes.h"

namespace dynascope {

constexpr int kClipPlanes = 3;

struct PlotStyle {
  PlotStyle();

  Settings settings;
  std::vector<Reference> references;  // the user's own

  bool operator==(const PlotStyle&) const = default;
};

struct View {
  View();
  explicit View(const SimulationType& simulation);

  Settings settings;
  Settings brush;  // empty if the simulation has none
  Settings film;
  std::vector<Layer> layers;
  std::vector<Probe> probes;
  std::vector<KeyFrame> keys;        // in order of time
  std::vector<std::string> pinned;   // parameters with a slider in the overlay
  std::vector<std::string> plotted;  // metrics
  std::vector<std::string> hidden;   // objects that pictures leave out
  std::map<std::string, PlotStyle> plots;

  // These throw InputError if there is none.
  Layer& layer(std::string_view name);
  Probe& probe(std::string_view name);
  // Its plots keep their axes and references. Throws InputError if the name is taken, or unfit for a file.
  void rename_probe(const SimulationType& simulation, std::string_view from, const std::string& to);
  // Of a metric, or of one of a probe's plots.
  PlotStyle& plot(const SimulationType& simulation, const std::string& name);
  [[nodiscard]] std::vector<std::string> plot_names(const SimulationType& simulation) const;

  // The settings that "view.KEY", "layers.NAME.KEY", "probes.NAME.KEY" or "film.KEY" belongs to, and `key` is left as
  // the last part. Null for any other key.
  Settings* settings_for(std::string_view& key);
  [[nodiscard]] static bool owns(std::string_view key);

  // Keeps what still applies when a simulation's outputs change. A layer whose output has gone takes the one at
  // the same index.
  void adapt(const SimulationType& from, const SimulationType& to);

  bool operator==(const View&) const = default;
};

void look_from_above(Settings& view);

// For a scene that gives none: the first field in a way that suits its dimensions, and every other output.
View default_view(const SimulationType& simulation);

}  // namespace dynascope
