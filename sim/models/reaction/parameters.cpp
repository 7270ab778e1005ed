// The settings of a reaction, and those that its equations declare.
#include <fmt/format.h>

#include "sim/models/reaction/model.h"
#include "sim/models/reaction/reaction.h"
#include "sim/models/reaction/regions.h"

namespace dynascope::reaction {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

constexpr double kAnyValue = 1e30;
constexpr const char* kDefaultEquations = "du/dt = D*lap(u)\nu(0) = noise()\nD = 1\n";

std::string matching_pattern(const Model& model) {
  for (const Pattern& pattern : model.patterns) {
    const auto holds = [&](const auto& entry) { return model.parameters[entry.first].value == entry.second; };
    if (std::ranges::all_of(pattern.values, holds)) return pattern.name;
  }
  return "custom";
}

// From zero to a round number a few times the value.
std::pair<double, double> slider_range(const NamedParameter& parameter) {
  if (parameter.range) return *parameter.range;
  if (std::abs(parameter.value) < 1e-30) return {-1, 1};
  double end = std::pow(10, std::floor(std::log10(std::abs(parameter.value))));
  for (const double factor : {2.0, 2.5, 2.0, 2.0}) end *= end < 2 * std::abs(parameter.value) ? factor : 1;
  end = std::min(end, kAnyValue);
  return parameter.value > 0 ? std::pair(0.0, end) : std::pair(-end, end);
}

std::vector<Parameter> declared_parameters(const Model& model) {
  std::vector<Parameter> declared;
  if (!model.patterns.empty()) {
    declared.push_back({"pattern",
                        "Pattern",
                        matching_pattern(model),
                        0,
                        0,
                        "",
                        Live,
                        Linear,
                        "Sets the parameters to one of the sets that the equations name.",
                        {"custom"}});
    for (const Pattern& pattern : model.patterns) declared.back().choices.push_back(pattern.name);
  }
  for (const NamedParameter& named : model.parameters) {
    declared.push_back({named.name, named.name, named.value, -kAnyValue, kAnyValue, "", Live, Linear,
                        named.help.empty() ? "A parameter of the equations." : named.help});
    const auto [low, high] = *(declared.back().slider_range = slider_range(named));
    if (low > 0 && high >= 50 * low) declared.back().scale = Logarithmic;
  }
  for (Parameter& parameter : declared) parameter.is_declared = true;
  return declared;
}

// clang-format off
std::vector<Parameter> map_parameters(const Model& model) {
  std::vector<std::string> names(model.parameters.size() + 1, "none");
  std::ranges::transform(model.parameters, names.begin(), &NamedParameter::name);
  std::vector<Parameter> all = {
    {"map.on", "Show the map", false, 0, 0, "", Live, Linear,
     "Varies parameters along x and y. A click on the map takes the values there."}};
  for (const std::size_t axis : {0, 1}) {
    const std::string letter(1, "xy"[axis]);
    std::vector<Condition> when = {{"map.on", {true}}};
    if (axis == 1) when.push_back({"dimensions", {Index{2}, Index{3}}});
    all.insert(all.end(), {
      {"map." + letter, "Along " + letter, names[std::min(axis, names.size() - 1)], 0, 0, "", Live, Linear,
       "The parameter that varies along " + letter + ".", names, when},
      {"map." + letter + "_from", "From", 0.0, -kAnyValue, kAnyValue, "", Live, Linear,
       "Its value at the low face. If the two ends are equal, its slider's range is taken.", {}, when},
      {"map." + letter + "_to", "To", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "Its value at the high face.", {}, when}});
  }
  return all;
}

std::vector<Parameter> species_parameters(const std::string& name) {
  std::vector<Parameter> all = {
    {name + ".order", "Order", 0.0, 0, 1, "", OnRestart, Linear, "Of this species alone. At 0 it has the common order."}};
  for (std::size_t face = 0; face < kFaceKeys.size(); ++face) {
    const std::string key = name + "." + kFaceKeys[face];
    const std::string label = fmt::format("{} {}", face % 2 == 0 ? "Low" : "High", "xyz"[face / 2]);
    Condition has_axis{"dimensions"};
    for (Index dimensions = 3; dimensions > static_cast<Index>(face / 2); --dimensions) has_axis.values.emplace_back(dimensions);
    all.insert(all.end(), {
      {key, label + " face", "common"s, 0, 0, "", OnRestart, Linear, "Its own boundary on this face.",
       {"common", "periodic", "no-flux", "fixed"}, {has_axis}},
      {key + "_value", label + " value", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "The value held there.", {},
       {has_axis, {key, {"fixed"s}}}}});
  }
  all.insert(all.end(), {
    {name + ".wall", "Mask's wall", "no-flux"s, 0, 0, "", OnRestart, Linear, "Its boundary where a mask ends the domain.",
     {"no-flux", "fixed"}},
    {name + ".wall_value", "Wall value", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "The value held there.", {},
     {{name + ".wall", {"fixed"s}}}}});
  return all;
}

void add_common_groups(Schema& schema) {
  schema.add_group("Domain", {
    {"dimensions", "Dimensions", Index{2}, 1, 3, "", OnRestart, Linear, "Along x; x and y; or x, y and z."},
    {"resolution", "Resolution", Index{256}, 4, 1e6, "cells", OnRestart, Logarithmic,
     "Along the domain's longest side. Cells are cubes.", {}, {}, "", false, false, std::pair(16.0, 8192.0)},
    {"size", "Size", Double3{256, 256, 256}, 1e-9, 1e9, "", OnRestart, Logarithmic,
     "Along x, y and z, from 0. The shorter sides are rounded to whole cells.", {}, {}, "", false, false, std::pair(1.0, 1e4)},
    {"boundary", "Boundary", "periodic"s, 0, 0, "", OnRestart, Linear, "On every face, unless a species has its own.",
     {"periodic", "no-flux", "fixed"}},
    {"boundary_value", "Boundary value", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "The value held on the faces.", {},
     {{"boundary", {"fixed"s}}}},
    {"mask_keeps", "A mask keeps", "inside"s, 0, 0, "", OnRestart, Linear,
     "Which side of an input mesh or picture is the domain. A picture's rim is outside.", {"inside", "outside"}},
  });
  schema.add_group("Time", {
    {"scheme", "Scheme", "auto"s, 0, 0, "", Live, Linear,
     "Auto takes the fastest that is accurate enough. Euler's is the cheapest, and rk4 (Runge-Kutta) the most accurate. "
     "Implicit takes long steps through stiff diffusion.", {"auto", "euler", "rk4", "implicit"}},
    {"time_step", "Time step", 0.0, 0, 1e6, "", Live, Logarithmic, "At 0 it is chosen, and follows every edit.", {}, {}, "",
     false, false, std::pair(0.0, 10.0)},
    {"step.tolerance", "Tolerance", 2e-4, 1e-8, 0.1, "", Live, Logarithmic,
     "A chosen step's error, as a part of the change that it makes.", {}, {{"time_step", {0.0}}}},
    {"accuracy", "Accuracy", 0.0, 0, 1, "", Live, Logarithmic,
     "Above 0, a chosen step is at most this fraction of the fastest reaction's time. With a scheme other than auto, that "
     "rule then replaces the tolerance.", {}, {{"time_step", {0.0}}}},
    {"step.lands_at", "Lands at", 0.0, 0, kAnyValue, "", Live, Linear,
     "A chosen step is shortened to meet this time. A headless run sets it before its last rk4 step.", {}, {{"time_step", {0.0}}}},
    {"longest_step", "Longest step", 1.0, 1e-12, 1e6, "", Live, Logarithmic,
     "A limit on the chosen step, and the time scale where the equations show none.", {}, {{"time_step", {0.0}}}},
    {"order", "Order", 1.0, 0.01, 1, "", OnRestart, Linear,
     "Of the time derivative. Below 1 it is Caputo's, and the equations remember their past."},
    {"history", "History", "fast"s, 0, 0, "", OnRestart, Linear,
     "For orders below 1. A full one keeps every step; a fast one a sum of exponentials, whose size does not grow.",
     {"fast", "full"}},
  });
  schema.add_group("Numerics", {
    {"precision", "Precision", "fp32"s, 0, 0, "", OnRestart, Linear, "Of the state and its arithmetic.", {"fp32", "fp64"}},
    {"stencil", "Laplacian", "compact"s, 0, 0, "", Live, Linear,
     "Compact reads 5 points in 2D and 7 in 3D. Isotropic reads 9 and 27: rounder patterns on a coarse grid, but slower.",
     {"compact", "isotropic"}},
    {"points", "Points at", "centres"s, 0, 0, "", OnRestart, Linear,
     "Values lie at the cells' centres. With nodes, along an axis whose faces are all fixed they lie at the inner corners.",
     {"centres", "nodes"}},
    {"evaluator", "Evaluator", "auto"s, 0, 0, "", Live, Linear,
     "All give the same bits. Typed never takes a built-in kernel; plain goes cell by cell and step by step.",
     {"auto", "typed", "plain"}},
  });
}
// clang-format on

std::vector<std::pair<std::string, Value>> rewrite(std::string& text, const std::string& key, const Value& value) {
  Model model = parse_model(text);
  // From the last, so that the earlier ones stay where they are.
  std::map<std::size_t, double, std::greater<>> changes;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    if (model.parameters[i].name == key) changes[i] = std::get<double>(value);
  }
  for (const Pattern& pattern : model.patterns) {
    if (key == "pattern" && value == Value(pattern.name)) changes.insert(pattern.values.begin(), pattern.values.end());
  }
  for (const auto& [place, number] : changes) {
    NamedParameter& parameter = model.parameters[place];
    if (std::exchange(parameter.value, number) == number) continue;
    text.replace(parameter.at, parameter.past - parameter.at, fmt::format("{}", parameter.value));
  }
  if (text.size() > kMaxEquationBytes) tokenise(text);  // which refuses it
  std::vector<std::pair<std::string, Value>> values;
  if (!model.patterns.empty()) values.emplace_back("pattern", matching_pattern(model));
  for (const NamedParameter& parameter : model.parameters) values.emplace_back(parameter.name, parameter.value);
  return values;
}

std::shared_ptr<const Schema> schema_for(const std::string& text) {
  static const Declarations declarations{"equations", schema_for, rewrite};
  const Model model = parse_model(text);
  auto schema = std::make_shared<Schema>(&declarations);
  Parameter equations{
      "equations",
      "Equations",
      std::string(kDefaultEquations),
      0,
      0,
      "",
      Live,
      Linear,
      "The rates, the initial state and the parameters. Other species, or another initial state, restart the run."};
  equations.is_text = true;
  schema->add_group("Equations", {equations});
  schema->add_group("Parameters", declared_parameters(model));
  schema->add_group("Parameter map", map_parameters(model));
  add_common_groups(*schema);
  for (const std::string& name : model.species) schema->add_group("Species " + name, species_parameters(name));
  add_roles(*schema, model);
  return schema;
}

}  // namespace

bool is_reserved(std::string_view name) {
  static const Schema common = [] {
    Schema schema;
    add_common_groups(schema);
    return schema;
  }();
  constexpr std::array<std::string_view, 11> kOthers = {
      "equations", "pattern", "map", "quality", "view", "layers", "mask", "plain", "none", "source", "space_time"};
  return common.has(name) || std::ranges::count(kOthers, name) > 0;
}

std::shared_ptr<const Schema> schema() {
  static const std::shared_ptr<const Schema> of_default = schema_for(kDefaultEquations);
  return of_default;
}

}  // namespace dynascope::reaction
