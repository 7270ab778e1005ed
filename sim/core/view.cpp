#include "sim/core/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

constexpr double kAnyValue = 1e30;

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
  });
  schema->add_group("Playback", {
    {"pace", "Pace", 0.0, 0, 1e9, "", Live, Logarithmic,
     "Simulated time per second in a window at speed 1. At 0 it runs as fast as it can.", {}, {}, "", false, false,
     std::pair(0.0, 1000.0)},
    {"pause_at_end", "Pause at the end", false, 0, 0, "", Live, Linear, "Whether a window stops at the scene's end."},
  });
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

std::vector<Parameter> band_parameters(double bottom, double top) {
  return {
    {"bottom", "Bottom", bottom, 0, 1, "", Live, Linear, "Of its plot, as a fraction of the picture's frame."},
    {"top", "Top", top, 0, 1, "", Live, Linear, "Likewise. Curves with the same bottom and top share a plot."}};
}

std::vector<Parameter> cut_parameters() {
  return {
    {"cut", "Cut away", "none"s, 0, 0, "", Live, Linear, "Leaves out what is on this side of a plane.",
     {"none", "-x", "+x", "-y", "+y", "-z", "+z"}},
    {"cut_at", "Cut at", 0.5, 0, 1, "", Live, Linear, "That plane's place, as a fraction of the domain."}};
}

std::vector<Parameter> shape_parameters(const std::string& type) {
  if (type == "space_time") return band_parameters(0, 0.48);
  if (type == "relief") return {
    {"height", "Height", 0.02, 0, 0.5, "", Live, Logarithmic, "Across the range, as a fraction of the domain's longest side."}};
  if (type == "volume") return {
    {"opacity", "Opacity", 4.0, 0.05, 500, "", Live, Logarithmic, "Optical depth across the domain at the top value."},
    {"threshold", "Threshold", 0.1, 0, 0.99, "", Live, Linear, "The fraction of the range below which it is clear."}};
  if (type == "isosurface") return {
    {"level_is", "Level is", "relative"s, 0, 0, "", Live, Linear,
     "A fraction of the field's automatic range, or a value in its unit.", {"relative", "absolute"}},
    {"level", "Level", 0.3, 0.0001, 1, "", Live, Logarithmic, "As a fraction of the field's automatic range.", {},
     {{"level_is", {"relative"s}}}},
    {"value", "Value", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "In the field's unit.", {},
     {{"level_is", {"absolute"s}}}},
    {"capped", "Capped", false, 0, 0, "", Live, Linear, "Closes the surface where the domain's faces cut it."}};
  if (type == "slice") return {
    {"axis", "Normal", "z"s, 0, 0, "", Live, Linear, "The axis that the slice is perpendicular to.", {"x", "y", "z"}},
    {"position", "Position", 0.5, 0, 1, "", Live, Linear, "Along that axis, as a fraction of the domain."}};
  if (type == "tubes") return {
    {"thickness", "Thickness", 1.0, 0.1, 10, "", Live, Logarithmic, "Multiplies the radii."},
    {"smoothing", "Smoothing", Index{6}, 0, 16, "nodes", Live, Linear, "Rounds off the grid's corners, in the picture only."}};
  if (type == "triangles") return {
    {"filled", "Filled", true, 0, 0, "", Live, Linear, "Otherwise only the edges are drawn."},
    {"edges", "Edges", 0.6, 0, 1, "", Live, Linear, "How strongly they show. They fade as triangles shrink to pixels.", {},
     {{"filled", {true}}}},
    {"edge_colour", "Edge colour", "#10141f"s, 0, 0, "", Live, Linear, "Of the edges.", {}, {{"filled", {true}}}},
    {"opacity", "Opacity", 1.0, 0.01, 1, "", Live, Linear, "Below 1, what is behind shows through.", {}, {{"filled", {true}}}}};
  if (type == "lines" || type == "points") return {
    {"width", "Width", type == "lines" ? 1.5 : 5.0, 0.2, 20, "", Live, Logarithmic, "In thousandths of the picture's height."},
    {"thins", "Thin when crowded", type == "points", 0, 0, "", Live, Linear, "Keeps a dense layer from hiding the rest."}};
  if (type == "streamlines") return {
    {"count", "Lines", Index{200}, 1, 4000, "", Live, Logarithmic, "How many lines are traced."},
    {"seed_centre", "Seed centre", Double3{0.5, 0.5, 0.5}, 0, 1, "", Live, Linear,
     "The middle of the box that lines pass through, as fractions of the domain."},
    {"seed_size", "Seed box", Double3{1, 1, 1}, 0, 1, "", Live, Linear, "That box's size, as fractions of the domain."},
    {"length", "Length", 1.0, 0.05, 5, "", Live, Logarithmic, "Each way from the seed, in lengths of the domain."},
    {"thickness", "Thickness", 1.0, 0.1, 10, "", Live, Logarithmic, "Multiplies the radius."}};
  return {};
}

std::vector<Parameter> colour_parameters(const std::vector<std::string>& quantities, bool may_be_plain) {
  std::vector<Value> mapped(quantities.begin(), quantities.end());
  std::vector<std::string> choices = quantities;
  if (may_be_plain) choices.emplace_back("plain");
  const Condition is_mapped{"colour_by", mapped};
  const Condition is_locked{"range", {"locked"s}};
  return {
    {"colour_by", "Colour by", choices.front(), 0, 0, "", Live, Linear, "What the colour shows.", choices},
    {"colour", "Colour", "#c9ced8"s, 0, 0, "", Live, Linear, "One colour for the whole layer.", {},
     {{"colour_by", {"plain"s}}}},
    {"colour_map", "Colour map", "auto"s, 0, 0, "", Live, Linear,
     "Lightness changes evenly along each. Auto takes a diverging one for signed quantities.",
     {"auto", "ocean", "ember", "ice", "blood", "sunset", "grey", "balance"}, {is_mapped}},
    {"range", "Range", "auto"s, 0, 0, "", Live, Linear, "Whether the range follows the data.", {"auto", "locked"},
     {is_mapped}},
    {"minimum", "Minimum", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "The value at the map's start.", {},
     {is_mapped, is_locked}},
    {"maximum", "Maximum", 1.0, -kAnyValue, kAnyValue, "", Live, Linear, "The value at the map's end.", {},
     {is_mapped, is_locked}}};
}

std::vector<Parameter> curve_parameters() {
  const Condition is_locked{"range", {"locked"s}};
  return {
    {"colour", "Colour", "#6fb4ff"s, 0, 0, "", Live, Linear, "Of the line."},
    {"dashed", "Dashed", false, 0, 0, "", Live, Linear, "Lets a curve beneath it show."},
    {"range", "Range", "auto"s, 0, 0, "", Live, Linear, "Whether the range follows the data.", {"auto", "locked"}},
    {"minimum", "Minimum", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "At the plot's bottom.", {}, {is_locked}},
    {"maximum", "Maximum", 1.0, -kAnyValue, kAnyValue, "", Live, Linear, "At its top.", {}, {is_locked}}};
}
// clang-format on

bool shows(const SimulationType& simulation, const std::string& type, const Output& output) {
  if (type == "tubes") return output.type == Output::Type::Network;
  if (type == "mesh") return output.type == Output::Type::Mesh;
  if (type == "particles") return output.has_particles;
  if (surface_part(type)) return output.type == Output::Type::Surface;
  if (type == "space_time") return output.type == Output::Type::SpaceTime;
  if ((type == "curve") != (simulation.dimensions == 1)) return false;
  if (type == "relief") return output.is_field() && simulation.dimensions == 2;
  return type == "streamlines" ? output.type == Output::Type::VectorField : output.is_field();
}

// What a layer of this type can be coloured by. "source" is the field that it shows.
std::vector<std::string> colourings(const SimulationType& simulation, const std::string& type) {
  std::vector<std::string> names;
  if (type != "tubes" && type != "mesh" && !surface_part(type)) names.emplace_back("source");
  for (const Output& output : simulation.outputs) {
    if (output.is_field() && (type == "volume" || type == "isosurface" || type == "relief"))
      names.push_back(output.quantity.name);
    for (const Quantity& attribute : output.attributes) {
      if (shows(simulation, type, output) && can_colour(attribute, type) &&
          std::ranges::count(names, attribute.name) == 0)
        names.push_back(attribute.name);
    }
  }
  return names;
}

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

void add_line_layers(const SimulationType& simulation, View& view) {
  constexpr std::array kColours = {"#6fb4ff", "#ffa566", "#7ed99a", "#e093e8",
                                   "#f4e06a", "#ff8080", "#7fe0e0", "#c9ced8"};
  for (const std::string& name : output_names(simulation, Output::Type::ScalarField)) {
    if (view.layers.size() + 1 == kMostLayers) break;
    Layer layer = make_layer(simulation, name, "curve");
    layer.settings.set("source", name);
    layer.settings.set("colour", kColours[view.layers.size() % kColours.size()]);
    layer.settings.set("dashed", name.ends_with("_exact"));
    view.layers.push_back(layer);
  }
  view.layers.push_back(make_layer(simulation, "space_time", "space_time"));
}

}  // namespace

View::View() : settings(view_schema()) {}

View::View(const SimulationType& simulation) : settings(view_schema()), brush(brush_schema(simulation)) {}

void View::adapt(const SimulationType& from, const SimulationType& to) {
  if (&from == &to) return;
  View fresh = default_view(to);
  fresh.brush.carry_over(brush);
  brush = fresh.brush;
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

Layer& View::layer(std::string_view name) {
  std::vector<std::string> names;
  for (Layer& candidate : layers) {
    if (candidate.name == name) return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(fmt::format("unknown layer {}. {}", quote(name), suggest(name, names)));
}

std::vector<std::string> layer_types(const SimulationType& simulation) {
  std::vector<std::string> types = {"volume",     "isosurface",  "slice",    "relief", "curve",
                                    "space_time", "streamlines", "tubes",    "mesh",   "triangles",
                                    "lines",      "points",      "particles"};
  std::erase_if(types, [&](const std::string& type) {
    return std::ranges::none_of(simulation.outputs,
                                [&](const Output& output) { return shows(simulation, type, output); });
  });
  return types;
}

Layer make_layer(const SimulationType& simulation, const std::string& name, const std::string& type) {
  const std::vector<std::string> types = layer_types(simulation);
  if (std::ranges::count(types, type) == 0) {
    throw InputError(
        fmt::format("{} has no layers of type {}. {}", simulation.name, quote(type), suggest(type, types)));
  }
  std::vector<std::string> sources;
  for (const Output& output : simulation.outputs) {
    if (shows(simulation, type, output)) sources.push_back(output.quantity.name);
  }
  auto schema = std::make_shared<Schema>();
  schema->add_group("Shape", {{"visible", "Visible", true, 0, 0, "", Live, Linear, "Whether the layer is drawn."},
                              {"source", "Shows", sources[0], 0, 0, "", Live, Linear, "The output to draw.", sources}});
  schema->add_group("Shape", shape_parameters(type));
  if (type == "particles" || type == "isosurface" || type == "tubes") schema->add_group("Shape", cut_parameters());
  if (type == "curve") schema->add_group("Shape", band_parameters(0.6, 1));
  schema->add_group("Colour", type == "curve" ? curve_parameters()
                                              : colour_parameters(colourings(simulation, type),
                                                                  type != "slice" && type != "space_time"));
  if (surface_part(type)) {
    schema->add_group("Colour",
                      {{"reversed", "Reversed", false, 0, 0, "", Live, Linear, "Runs the colour map the other way."}});
  }
  return {name, type, Settings(schema)};
}

void look_from_above(Settings& view) {
  const std::vector<std::pair<const char*, Value>> values = {
      {"azimuth", -90.0}, {"elevation", 90.0}, {"field_of_view", 5.0},
      {"outline", false}, {"zoom", 1.2},       {"target", Double3{0.5, 0.5, 0.5}}};
  for (const auto& [key, value] : values) view.set(key, value);
}

View default_view(const SimulationType& simulation) {
  View view(simulation);
  view.plotted = {simulation.metrics.front().name};
  if (simulation.dimensions == 1 || simulation.dimensions == 2) look_from_above(view.settings);
  if (simulation.dimensions == 1) {
    view.settings.set("zoom", 1.32);
    view.settings.set("target", Double3{0.5, 0.44, 0.5});
    add_line_layers(simulation, view);
    return view;
  }
  bool has_field = false;
  for (const Output& output : simulation.outputs) {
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
    if (!layer.schema().has("capped")) continue;
    layer.set("capped", true);
    layer.set("level", 0.5);
  }
  return view;
}

std::optional<Quantity::On> surface_part(const std::string& type) {
  if (type == "points" || type == "particles") return Quantity::On::Points;
  if (type == "lines") return Quantity::On::Lines;
  return type == "triangles" ? std::optional(Quantity::On::Triangles) : std::nullopt;
}

bool can_colour(const Quantity& attribute, const std::string& type) {
  return attribute.kind != Quantity::Kind::Category &&
         (attribute.on == Quantity::On::Points || attribute.on == surface_part(type));
}

const Quantity* colouring(const SimulationType& simulation, const Layer& layer) {
  if (layer.type == "curve") return nullptr;
  const Output& source = *simulation.find_output(layer.settings.word("source"));
  const std::string& name = layer.settings.word("colour_by");
  if (name == "plain") return nullptr;
  if (name == "source") return &source.quantity;
  if (source.is_field()) {
    // A frame may be of the outputs that the layer has just left behind.
    const Output* other = simulation.find_output(name);
    return other != nullptr ? &other->quantity : nullptr;
  }
  const auto attribute = std::ranges::find(source.attributes, name, &Quantity::name);
  return attribute == source.attributes.end() ? nullptr : &*attribute;
}

}  // namespace dynascope
