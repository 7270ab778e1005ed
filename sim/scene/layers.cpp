#include "sim/scene/layers.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/scene/ranges.h"

namespace dynascope {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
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

std::vector<Parameter> magnify_parameters(const std::string& type) {
  std::vector<std::string> ways = {"linear", "smooth"};
  if (type == "slice") ways.emplace_back("cells");
  return {{"magnify", "Between points", "linear"s, 0, 0, "", Live, Linear, "Smooth is Catmull-Rom.", ways}};
}

std::vector<Parameter> shape_parameters(const std::string& type) {
  if (type == "space_time") return band_parameters(0, 0.48);
  if (type == "relief") return {
    {"height", "Height", 0.02, 0, 0.5, "", Live, Logarithmic, "Across the range, as a fraction of the domain's longest side."}};
  if (type == "volume") return {
    {"opacity", "Opacity", 4.0, 0.05, 500, "", Live, Logarithmic, "Optical depth across the domain at the top value."},
    {"threshold", "Threshold", 0.1, 0, 0.99, "", Live, Linear, "The fraction of the range below which it is clear.",
     {}, {{"opacity_curve", {""s}}}},
    {.key = "opacity_curve", .label = "Opacity curve", .initial = ""s, .applies = Live,
     .help = "In place of the threshold: fractions of the range and of the opacity, as in 0 0, 0.5 1, 1 0.", .is_text = true,
     .check = [](const std::string& text) { parse_opacity_curve(text); }}};
  if (type == "arrows") return {
    {"axis", "Normal", "z"s, 0, 0, "", Live, Linear, "Of the plane that they stand on. With none they fill the domain.",
     {"x", "y", "z", "none"}},
    {"position", "Position", 0.5, 0, 1, "", Live, Linear, "Along that axis, as a fraction of the domain.", {},
     {{"axis", {"x"s, "y"s, "z"s}}}},
    {"count", "Across", Index{40}, 2, 80, "", Live, Linear, "How many there are along the domain's longest side."},
    {"length", "Length", 1.0, 0.1, 10, "", Live, Logarithmic, "At the top of the range, in gaps between arrows."},
    {"thickness", "Thickness", 1.0, 0.1, 10, "", Live, Logarithmic, "Multiplies the radius."}};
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

std::vector<Parameter> colour_parameters(const std::vector<std::string>& quantities, const std::string& type) {
  std::vector<Value> mapped(quantities.begin(), quantities.end());
  std::vector<std::string> choices = quantities;
  if (type != "slice" && type != "space_time") choices.emplace_back("plain");
  const Condition is_mapped{"colour_by", mapped};
  const Condition is_locked{"range", {"locked"s}};
  return {
    {"colour_by", "Colour by", type == "arrows" ? "plain"s : choices.front(), 0, 0, "", Live, Linear, "What the colour shows.", choices},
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
  return type == "streamlines" || type == "arrows" ? output.type == Output::Type::VectorField : output.is_field();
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

}  // namespace

std::vector<std::string> layer_types(const SimulationType& simulation) {
  std::vector<std::string> types = {"volume",     "isosurface",  "slice",     "relief", "curve",
                                    "space_time", "streamlines", "tubes",     "mesh",   "triangles",
                                    "lines",      "points",      "particles", "arrows"};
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
  if (type == "slice" || type == "relief" || type == "isosurface") schema->add_group("Shape", magnify_parameters(type));
  if (type == "curve") schema->add_group("Shape", band_parameters(0.6, 1));
  if (type != "curve" && type != "space_time") {
    schema->add_group("Shape",
                      {{"clipped", "Clipped", true, 0, 0, "", Live, Linear, "Whether the view's clip planes cut it."}});
  }
  schema->add_group("Colour",
                    type == "curve" ? curve_parameters() : colour_parameters(colourings(simulation, type), type));
  if (surface_part(type)) {
    schema->add_group("Colour",
                      {{"reversed", "Reversed", false, 0, 0, "", Live, Linear, "Runs the colour map the other way."}});
  }
  return {name, type, Settings(schema)};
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
