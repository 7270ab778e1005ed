#include "sim/scene/probes.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/analysis/histogram.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

constexpr const char* kDisplay = "Display";
constexpr std::size_t kLongestName = 40;

bool measures(const std::string& type, const Output& output) {
  if (type != "item") return output.is_field();
  return (output.type == Output::Type::Network || output.type == Output::Type::Surface) && !output.attributes.empty();
}

// clang-format off
std::vector<Parameter> own_parameters(const std::string& type, const std::string& unit) {
  const auto place = [&](const char* key, const char* label, const char* help) {
    return Parameter{key, label, Double3{}, -kAnyValue, kAnyValue, unit, Live, Linear, help};
  };
  const Condition is_locked{"range", {"locked"s}};
  if (type == "point") return {place("at", "At", "Between the field's points, its value is linear.")};
  if (type == "line") return {
    place("from", "From", "If its ends are the same, it crosses the domain's middle along x."),
    place("to", "To", "Its other end."),
    {"samples", "Samples", Index{256}, 2, 16384, "", Live, Logarithmic, "Evenly spread, with one at each end."}};
  if (type == "box") return {
    place("from", "From", "If its corners are the same, it is the whole domain."),
    place("to", "To", "Its opposite corner.")};
  if (type == "histogram") return {
    {"bins", "Bins", Index{64}, 1, analysis::kMaxBins, "", Live, Logarithmic, "Of equal width."},
    {"range", "Range", "auto"s, 0, 0, "", Live, Linear, "Auto is from the least value to the greatest.", {"auto", "locked"}},
    {"minimum", "Minimum", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "Values below it are left out.", {}, {is_locked}},
    {"maximum", "Maximum", 1.0, -kAnyValue, kAnyValue, "", Live, Linear, "Likewise those above it.", {}, {is_locked}}};
  if (type == "features") return {
    {"threshold", "Threshold", 0.0, -kAnyValue, kAnyValue, "", Live, Linear, "In the field's unit."},
    {"side", "Side", "above"s, 0, 0, "", Live, Linear, "Of the threshold, where the features are.", {"above", "below"}},
    {"joined_by", "Joined by", "faces"s, 0, 0, "", Live, Linear, "What two cells of one feature must share.", {"faces", "corners"}},
    {"least_cells", "Smallest", Index{1}, 1, 1e9, "cells", Live, Logarithmic, "Smaller features are left out."}};
  if (type == "item") return {
    {"id", "Number", Index{-1}, -1, 2e9, "", Live, Logarithmic, "The one to follow, where they have an id. At -1 it is the nearest.",
     {}, {}, "", false, false, std::pair(1.0, 1e6)},
    place("at", "Nearest to", "Where to look, at each sample.")};
  return {};
}

std::shared_ptr<const Schema> probe_schema(const SimulationType& simulation, const std::string& type) {
  std::vector<std::string> sources;
  std::vector<std::string> attributes;
  std::vector<Value> vectors;
  for (const Output& output : simulation.outputs) {
    if (!measures(type, output)) continue;
    sources.push_back(output.quantity.name);
    if (output.type == Output::Type::VectorField) vectors.emplace_back(output.quantity.name);
    for (const Quantity& attribute : output.attributes) {
      if (std::ranges::count(attributes, attribute.name) == 0) attributes.push_back(attribute.name);
    }
  }
  auto schema = std::make_shared<Schema>();
  schema->add_group("Probe", {{"source", "Measures", sources[0], 0, 0, "", Live, Linear, "The output to read.", sources}});
  if (type == "item") schema->add_group("Probe", {
      {"attribute", "Attribute", attributes[0], 0, 0, "", Live, Linear, "The one to plot. Its table has the others too.", attributes}});
  if (type != "item") schema->add_group("Probe", {
      {"component", "Component", "length"s, 0, 0, "", Live, Linear, "Of a vector.", {"length", "x", "y", "z"}, {{"source", vectors}}}});
  schema->add_group("Probe", own_parameters(type, simulation.length_unit));
  schema->add_group(kDisplay, {{"plotted", "Plotted", true, 0, 0, "", Live, Linear, "Whether it has a plot."}});
  if (type == "histogram" || type == "spectrum") return schema;
  schema->add_group(kDisplay, {{"visible", "In the picture", true, 0, 0, "", Live, Linear, "Whether it is drawn there."}});
  if (type == "line") return schema;
  if (type == "features") schema->add_group(kDisplay, {
      {"sizes", "Plot the sizes", false, 0, 0, "", Live, Linear, "Adds a plot of them, largest first."}});
  if (type != "features") schema->add_group(kDisplay, {
      {"spectrum", "Plot the spectrum", false, 0, 0, "", Live, Linear, "Of the latter half of its series."}});
  schema->add_group("Sampling", {{"every", "Sample every", Index{simulation.has_long_steps ? 1 : type == "features" ? 64 : 16}, 1, 1e6, "steps", Live, Logarithmic,
    type == "features" ? "A feature is followed only while it overlaps itself from one sample to the next."
                       : "Counted from the start of the run."}});
  return schema;
}
// clang-format on

}  // namespace

void check_probe_name(const SimulationType& simulation, const std::string& name) {
  const auto is_plain = [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '-'); };
  if (name.empty() || name.size() > kLongestName || name[0] == '-' || !std::ranges::all_of(name, is_plain)) {
    throw InputError(
        fmt::format("a probe cannot be named {}, since that names its files. Use up to {} letters, digits, _ and -",
                    quote(name), kLongestName));
  }
  if (std::ranges::count(simulation.metrics, name, &Quantity::name) > 0)
    throw InputError(fmt::format("a probe cannot be named {}, since a metric is. Choose another name", quote(name)));
}

std::vector<std::string> probe_types(const SimulationType& simulation) {
  std::vector<std::string> types = {"point", "line", "box", "histogram", "spectrum", "features", "item"};
  std::erase_if(types, [&](const std::string& type) {
    return std::ranges::none_of(simulation.outputs, [&](const Output& output) { return measures(type, output); });
  });
  return types;
}

Probe make_probe(const SimulationType& simulation, const std::string& name, const std::string& type) {
  const std::vector<std::string> types = probe_types(simulation);
  if (std::ranges::count(types, type) == 0)
    throw InputError(
        fmt::format("{} has no probes of type {}. {}", simulation.name, quote(type), suggest(type, types)));
  check_probe_name(simulation, name);
  return {name, type, Settings(probe_schema(simulation, type))};
}

bool measure_alike(const Probe& one, const Probe& other) {
  return one.type == other.type && std::ranges::all_of(one.settings.schema().parameters(), [&](const Parameter& each) {
           return each.group == kDisplay || one.settings[each.key] == other.settings[each.key];
         });
}

}  // namespace dynascope
