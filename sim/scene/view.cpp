#include "sim/scene/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
std::shared_ptr<const Schema> view_schema() {
  auto schema = std::make_shared<Schema>();
  schema->add_group("Camera", {
    {"azimuth", "Azimuth", -60.0, -180, 180, "°", Live, Linear, "Direction to the camera, from +x towards +y."},
    {"elevation", "Elevation", 20.0, -90, 90, "°", Live, Linear, "Height of the camera above the x-y plane."},
    {"zoom", "Zoom", 1.0, 0.1, 2000, "", Live, Logarithmic, "At 1 the whole domain fits."},
    {"target", "Target", Double3{0.5, 0.5, 0.5}, -2, 3, "", Live, Linear,
     "The point looked at, as fractions of the domain."},
    {"field_of_view", "Field of view", 30.0, 1, 90, "°", Live, Linear, "Vertical. A small one removes perspective."},
  });
  schema->add_group("Picture", {
    {"background", "Background", "#10141f"s, 0, 0, "", Live, Linear, "Text and outlines contrast with it."},
    {"occlusion", "Ambient occlusion", 0.8, 0, 1, "", Live, Linear, "Darkens creases, which shows depth."},
    {"outline", "Domain outline", true, 0, 0, "", Live, Linear, "Draws the edges of the domain."},
    {"annotations", "Annotations", true, 0, 0, "", Live, Linear, "Draws the legends, the clock and the axes."},
    {"headlines", "Headline numbers", true, 0, 0, "", Live, Linear, "The plotted metrics, as means with their errors where there are such.", {},
     {{"annotations", {true}}}},
    {"scale_bar", "Scale bar", true, 0, 0, "", Live, Linear, "In perspective, it is true at the point looked at.", {},
     {{"annotations", {true}}}},
    {"transparent", "Transparent stills", false, 0, 0, "", Live, Linear,
     "Leaves the background out of exported PNGs. Text still suits its colour."},
  });
  for (int plane = 1; plane <= kClipPlanes; ++plane) {
    const std::string key = fmt::format("clip{}.", plane);
    const Condition is_on{key + "on", {true}};
    schema->add_group("Clip planes", {
      {key + "on", fmt::format("Plane {}", plane), false, 0, 0, "", Live, Linear, "Leaves out what is beyond it."},
      {key + "normal", "Towards", unit_step(plane % 3).as<double>() * (plane == 1 ? -1 : 1), -1, 1, "", Live, Linear,
       "The direction of what is left out.", {}, {is_on}},
      {key + "at", "At", 0.5, 0, 1, "", Live, Linear, "Along that direction, as a fraction of the domain.", {}, {is_on}}});
  }
  schema->add_group("Playback", {
    {"pace", "Pace", 0.0, 0, 1e9, "", Live, Logarithmic,
     "Simulated time per second in a window at speed 1. At 0 it runs as fast as it can.", {}, {}, "", false, false,
     std::pair(0.0, 1000.0)},
    {"pause_at_end", "Pause at the end", false, 0, 0, "", Live, Linear, "Whether a window stops at the scene's end."},
    {"opens_at", "Opens at step", Index{0}, 0, 9e15, "", Live, Linear,
     "A window that opens the scene replays to here, and pauses. Saving sets it. At 0 it plays from the start.",
     {}, {}, "", false, false, std::pair(0.0, 1000.0)},
    {"snapshot_memory", "Snapshots", 0.0, 0, 1000, "GB", Live, Linear,
     "The timeline's budget. At 0 it is 4 GB, or 16 on a GPU, and at most a third of what is free.",
     {}, {}, "", false, false, std::pair(0.0, 64.0)},
  });
  return schema;
}

std::shared_ptr<const Schema> plot_schema() {
  auto schema = std::make_shared<Schema>();
  const std::vector<std::string> scales = {"auto", "linear", "log"};
  schema->add_group("Axes", {
    {"x_axis", "Horizontal axis", "auto"s, 0, 0, "", Live, Linear, "Auto is logarithmic for a spectrum.", scales},
    {"y_axis", "Vertical axis", "auto"s, 0, 0, "", Live, Linear, "Likewise.", scales}});
  return schema;
}

std::shared_ptr<const Schema> brush_schema(const SimulationType& simulation) {
  auto schema = std::make_shared<Schema>();
  const Brush& brush = simulation.brush;
  if (brush.targets.empty()) return schema;
  schema->add_group("Brush", {
    {"on", "Paint", false, 0, 0, "", Live, Linear, "Whether dragging paints. With Ctrl it then orbits."},
    {"paints", "Paints", brush.targets[0], 0, 0, "", Live, Linear, "What the brush sets.", brush.targets}});
  if (!brush.value_help.empty()) schema->add_group("Brush", {
    {"value", "Value", 1.0, -kAnyValue, kAnyValue, "", Live, Linear, brush.value_help}});
  schema->add_group("Brush", {
    {"radius", "Radius", 0.0, 0, kAnyValue, simulation.length_unit, Live, Linear,
     "In the domain's unit of length. At 0 it is a fortieth of the domain's longest side."}});
  return schema;
}

// clang-format on

std::vector<std::string> output_names(const SimulationType& simulation, Output::Type type) {
  std::vector<std::string> names;
  for (const Output& output : simulation.outputs) {
    if (output.type == type && output.quantity.name != simulation.mask_output) names.push_back(output.quantity.name);
  }
  return names;
}

// The output of `to` that has the same name or, failing that, the same place among its kind.
std::optional<std::string> successor(const std::string& name, const SimulationType& from, const SimulationType& to) {
  const Output* output = from.find_output(name);
  if (output == nullptr || to.find_output(name) != nullptr) return name;
  const std::vector<std::string> before = output_names(from, output->type);
  const std::vector<std::string> after = output_names(to, output->type);
  if (after.empty()) return std::nullopt;
  return after[std::min<std::size_t>(std::ranges::find(before, name) - before.begin(), after.size() - 1)];
}

Layer& named(std::vector<Layer>& all, std::string_view name, const char* kind) {
  std::vector<std::string> names;
  for (Layer& candidate : all) {
    if (candidate.name == name) return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(fmt::format("unknown {} {}. {}", kind, quote(name),
                               names.empty() ? "Give its type first" : suggest(name, names)));
}

void adapt_probes(std::vector<Probe>& probes, const SimulationType& from, const SimulationType& to) {
  for (const Probe& before : std::exchange(probes, {})) {
    try {
      Probe after = make_probe(to, before.name, before.type);
      after.settings.carry_over(before.settings);
      after.settings.set("source", successor(before.settings.word("source"), from, to).value_or(""));
      probes.push_back(after);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): nothing is left for it to measure
    }
  }
}

void add_line_layers(const SimulationType& simulation, View& view) {
  constexpr std::array kColours = {"#6fb4ff", "#ffa566", "#7ed99a", "#e093e8",
                                   "#f4e06a", "#ff8080", "#7fe0e0", "#c9ced8"};
  for (const std::string& name : output_names(simulation, Output::Type::ScalarField)) {
    if (view.layers.size() + 1 == kMaxLayers) break;
    Layer layer = make_layer(simulation, name, "curve");
    layer.settings.set("source", name);
    layer.settings.set("colour", kColours[view.layers.size() % kColours.size()]);
    layer.settings.set("dashed", name.ends_with("_exact"));
    view.layers.push_back(layer);
  }
  view.layers.push_back(make_layer(simulation, "space_time", "space_time"));
}

}  // namespace

PlotStyle::PlotStyle() : settings(plot_schema()) {}

View::View() : settings(view_schema()), film(film_schema("")) {}

View::View(const SimulationType& simulation)
    : settings(view_schema()), brush(brush_schema(simulation)), film(film_schema(simulation.time_unit)) {}

void View::adapt(const SimulationType& from, const SimulationType& to) {
  if (&from == &to) return;
  View fresh = default_view(to);
  fresh.brush.carry_over(brush);
  brush = fresh.brush;
  adapt_probes(probes, from, to);
  std::erase_if(plotted,
                [&](const std::string& name) { return std::ranges::count(to.metrics, name, &Quantity::name) == 0; });
  if (plotted.empty()) plotted = fresh.plotted;
  if (from.dimensions != to.dimensions) {
    for (const char* key : {"azimuth", "elevation", "zoom", "target", "field_of_view", "outline"})
      settings.set(key, fresh.settings[key]);
  }
  const auto surfaces = [](const SimulationType& type) { return output_names(type, Output::Type::Surface); };
  if (from.dimensions != to.dimensions || to.dimensions == 1 || surfaces(from) != surfaces(to)) {
    layers = fresh.layers;
    return;
  }
  if (output_names(from, Output::Type::ScalarField) == output_names(to, Output::Type::ScalarField)) return;
  for (Layer& layer : layers) {
    const Settings before = std::exchange(layer.settings, make_layer(to, layer.name, layer.type).settings);
    layer.settings.carry_over(before);
    for (const char* key : {"source", "colour_by"}) {
      if (const auto name = successor(before.word(key), from, to)) layer.settings.set(key, *name);
    }
    // Other species have other values.
    layer.settings.set("range", "auto");
    if (layer.type == "isosurface") layer.settings.set("level_is", "relative");
  }
}

Layer& View::layer(std::string_view name) { return named(layers, name, "layer"); }

Probe& View::probe(std::string_view name) { return named(probes, name, "probe"); }

void View::rename_probe(const SimulationType& simulation, std::string_view from, const std::string& to) {
  if (from == to) return;
  if (std::ranges::count(probes, to, &Probe::name) > 0)
    throw InputError(fmt::format("another probe is named {}. Choose another name", quote(to)));
  Probe& renamed = probe(from);
  check_probe_name(simulation, to);
  for (const char* ending : {"", ".sizes", ".spectrum"}) {
    plots.erase(to + ending);
    if (auto style = plots.extract(renamed.name + ending)) plots.emplace(to + ending, std::move(style.mapped()));
  }
  renamed.name = to;
}

std::vector<std::string> View::plot_names(const SimulationType& simulation) const {
  std::vector<std::string> names(simulation.metrics.size());
  std::ranges::transform(simulation.metrics, names.begin(), &Quantity::name);
  for (const Probe& each : probes) {
    names.push_back(each.name);
    if (each.type == "features") names.push_back(each.name + ".sizes");
    if (each.settings.schema().has("spectrum")) names.push_back(each.name + ".spectrum");
  }
  return names;
}

PlotStyle& View::plot(const SimulationType& simulation, const std::string& name) {
  const std::vector<std::string> names = plot_names(simulation);
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("unknown plot {}. {}", quote(name), suggest(name, names)));
  return plots[name];
}

bool View::owns(std::string_view key) {
  return std::ranges::any_of(std::array{"view.", "film.", "layers.", "probes.", "plots."},
                             [&](const char* start) { return key.starts_with(start); });
}

Settings* View::settings_for(std::string_view& key) {
  const std::string_view whole = key;
  if (key.starts_with("view.") || key.starts_with("film.")) {
    key.remove_prefix(5);
    return whole.starts_with("view.") ? &settings : &film;
  }
  const std::size_t dot = key.rfind('.');
  if ((!key.starts_with("layers.") && !key.starts_with("probes.")) || dot <= 7) return nullptr;
  key.remove_prefix(dot + 1);
  const std::string_view name = whole.substr(7, dot - 7);
  return &(whole.starts_with("layers.") ? layer(name) : probe(name)).settings;
}

void look_from_above(Settings& view) {
  const std::vector<std::pair<const char*, Value>> values = {
      {"azimuth", -90.0}, {"elevation", 90.0}, {"field_of_view", 5.0},
      {"outline", false}, {"zoom", 1.2},       {"target", Double3{0.5, 0.5, 0.5}}};
  for (const auto& [key, value] : values) view.set(key, value);
}

View default_view(const SimulationType& simulation) {
  View view(simulation);
  view.plotted = simulation.first_plots();
  if (simulation.dimensions == 1 || simulation.dimensions == 2 || simulation.is_flat) look_from_above(view.settings);
  if (simulation.dimensions == 1) {
    view.settings.set("zoom", 1.32);
    view.settings.set("target", Double3{0.5, 0.44, 0.5});
    add_line_layers(simulation, view);
    return view;
  }
  bool has_field = false;
  // A mesh that is there only for pictures takes the place of those that are written.
  const auto is_mesh = [](const Output& output, bool is_written) {
    return output.type == Output::Type::Mesh && output.is_written == is_written;
  };
  const bool has_stand_in =
      std::ranges::any_of(simulation.outputs, [&](const Output& output) { return is_mesh(output, false); });
  for (const Output& output : simulation.outputs) {
    if (has_stand_in && is_mesh(output, true)) continue;
    if (output.is_graph || (output.is_field() && std::exchange(has_field, true))) continue;
    std::string solid = output.type == Output::Type::Mesh ? "mesh" : "tubes";
    if (output.type == Output::Type::Surface) {
      const bool has_triangles = std::ranges::count(output.attributes, Quantity::On::Triangles, &Quantity::on) > 0;
      solid = has_triangles ? "triangles" : "lines";
      if (output.has_particles) solid = "particles";
    }
    const std::string of_field = simulation.dimensions == 3 ? "isosurface" : "slice";
    Settings& layer =
        view.layers.emplace_back(make_layer(simulation, output.quantity.name, output.is_field() ? of_field : solid))
            .settings;
    layer.set("source", output.quantity.name);
    // Particles are what there is to see, so nothing else may hide them.
    if (std::ranges::any_of(simulation.outputs, &Output::has_particles) && !output.has_particles) {
      const Changes faint = {{"colour_by", "plain"}, {"colour", "#9fc3ee"}, {"opacity", 0.2}, {"edges", 0.0}};
      for (const auto& [key, value] : solid == "triangles" ? faint : Changes{{"visible", false}}) layer.set(key, value);
    }
    if (!layer.schema().has("capped")) continue;
    layer.set("capped", true);
    layer.set("level", 0.5);
  }
  for (const SimulationType::FirstLayer& first : simulation.first_layers) {
    std::erase_if(view.layers, [&](const Layer& layer) { return layer.name == first.source; });
    Settings& layer = view.layers.emplace_back(make_layer(simulation, first.source, first.type)).settings;
    layer.set("source", first.source);
    for (const auto& [key, value] : first.values) layer.set(key, value);
  }
  return view;
}

}  // namespace dynascope
