// Turns a Ready pattern into a scene's parameters and view.
#include <fmt/format.h>

#include "sim/base/text.h"
#include "sim/models/reaction/reaction.h"
#include "sim/models/reaction/ready.h"
#include "sim/scene/scene.h"

namespace dynascope::reaction {
namespace {

// A pattern has no end. This many cell updates take two cores a few seconds.
constexpr double kUpdatesToRun = 2e9;

Settings settings_of(const ReadyPattern& pattern) {
  Settings settings(schema());
  const std::string equations = pattern.equations();
  try {
    settings.set("equations", equations);
  } catch (const TextError& error) {
    const std::size_t start = equations.rfind('\n', error.at > 0 ? error.at - 1 : 0) + 1;
    const std::string why = error.what();
    throw InputError(fmt::format("its formula cannot be translated, at {}{}",
                                 quote(equations.substr(start, equations.find('\n', start) - start)),
                                 why.substr(why.find(':'))));
  }
  const std::optional<double> step = pattern.parameter("timestep");
  if (!step || *step <= 0) throw InputError("its rule needs a parameter 'timestep' above 0");
  const Int3 cells = pattern.cells;
  settings.set("scheme", "euler");
  settings.set("time_step", *step);
  settings.set("dimensions", Index{pattern.dimensions()});
  settings.set("resolution", Index{std::max({cells.x, cells.y, cells.z})});
  settings.set("size", cells.as<double>() * pattern.parameter("dx").value_or(1));
  settings.set("boundary", pattern.wraps ? "periodic" : "no-flux");
  settings.set("stencil", pattern.isotropic ? "isotropic" : "compact");
  settings.set("precision", pattern.is_double ? "fp64" : "fp32");
  return settings;
}

View view_of(const ReadyPattern& pattern, const SimulationType& type) {
  const auto setting = [&](const std::string& name, const std::string& otherwise) {
    return pattern.render_settings.contains(name) ? pattern.render_settings.at(name) : otherwise;
  };
  const auto number = [&](const std::string& name, double otherwise) {
    const double value = parse_number(setting(name, "")).value_or(otherwise);
    return std::abs(value) < 1e29 ? value : otherwise;
  };
  View view = default_view(type);
  const std::string active = std::ranges::count(type.brush.targets, setting("active_chemical", "a")) > 0
                                 ? setting("active_chemical", "a")
                                 : "a";
  Settings& layer = view.layers.back().settings;
  layer.set("source", active + (type.dimensions == 1 ? "_space_time" : ""));
  if (type.dimensions > 1) view.layers.back().name = "pattern";
  if (pattern.render_settings.contains("low") || pattern.render_settings.contains("high")) layer.set("range", "locked");
  layer.set("minimum", number("low", 0));
  layer.set("maximum", number("high", 1));
  if (type.dimensions == 3) {
    layer.set("level_is", "absolute");
    layer.set("value", number("contour_level", 0.25));
  }
  view.plotted = {active + "_mean"};
  view.brush.set("paints", active);
  view.brush.set("value", number("high", 1));
  view.brush.set("on", type.dimensions < 3);
  // Ready draws a frame after this many steps.
  const Parameter& pace = view.settings.schema()["pace"];
  view.settings.set("pace", std::clamp(20 * number("timesteps_per_render", 100) * *pattern.parameter("timestep"),
                                       pace.low, pace.high));
  return view;
}

}  // namespace

void adopt_ready_pattern(Scene& scene) {
  const Input& input = *scene.input;
  if (extension_of(input.path) != ".vti") return;
  const ReadyPattern pattern = parse_ready_pattern(*input.bytes, input.path);
  try {
    scene.parameters = settings_of(pattern);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.path.string(), error.what()));
  }
  scene.follow_parameters();
  scene.view = view_of(pattern, *scene.type);
  scene.title = pattern.name.empty() ? input.path.stem().string() : pattern.name;
  scene.description = pattern.description;
  scene.edits.clear();
  scene.qualities.clear();
  const double steps = std::clamp(kUpdatesToRun / static_cast<double>(cell_count(pattern.cells)), 1000.0, 20000.0);
  scene.end = {.steps = 1000 * std::llround(steps / 1000)};
}

}  // namespace dynascope::reaction
