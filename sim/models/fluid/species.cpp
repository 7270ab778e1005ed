#include "sim/models/fluid/species.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/models/fluid/roles.h"
#include "sim/scene/objects.h"

namespace dynascope::fluid {
namespace {

using namespace std::string_literals;
using enum SpeciesCondition::Kind;

constexpr double kMaxConcentration = 1e30;

// From "salt = 1, sugar = 0.2". Throws InputError.
std::map<std::string, double> parse_amounts(const std::string& text) {
  std::map<std::string, double> amounts;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view entry = trimmed({part.begin(), part.end()});
    if (entry.empty()) continue;
    const std::size_t sign = entry.find('=');
    const std::optional<double> value =
        sign == std::string_view::npos ? std::nullopt : parse_number(trimmed(entry.substr(sign + 1)));
    if (!value || !(std::abs(*value) <= kMaxConcentration))
      throw InputError(fmt::format("{} is not a name and a number, as in \"salt = 1, sugar = 0.2\"", quote(entry)));
    if (const std::string name(trimmed(entry.substr(0, sign))); !amounts.emplace(name, *value).second)
      throw InputError(fmt::format("{} is given twice", quote(name)));
  }
  return amounts;
}

void check_amounts(const std::string& text, const Settings& settings) {
  std::vector<std::string> known;
  for (const Object& object : settings.schema().objects()) {
    if (object.role->name == "species") known.push_back(object.name);
  }
  for (const auto& [name, value] : parse_amounts(text)) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("no object {} has the role species. {}", quote(name), suggest(name, known)));
  }
}

Parameter amounts_parameter(const std::string& key, const std::string& label, const std::string& help) {
  return {.key = key,
          .label = label,
          .initial = ""s,
          .applies = Applies::Live,
          .help = help,
          .is_text = true,
          .check_names = check_amounts,
          .line = Parameter::Line::One};
}

std::optional<double> amount_in(const Settings& settings, const std::string& key, const std::string& species) {
  const std::map<std::string, double> amounts = parse_amounts(settings.word(key));
  const auto found = amounts.find(species);
  return found != amounts.end() ? std::optional(found->second) : std::nullopt;
}

bool has_own_heat(const Settings& settings, const Object& object) {
  if (is_opening(object)) return settings.number(object.key("temperature")) > 0;
  if (!is_solid(object)) return false;
  const std::string& thermal = settings.word(object.key("thermal"));
  return thermal == "temperature" || thermal == "heat_flux";
}

double entering_value(const Settings& settings, const Object& opening, const std::string& species) {
  if (species == kDye) return settings.number(opening.key("dye"));
  if (species == kHeat)
    return settings.number(has_own_heat(settings, opening) ? opening.key("temperature") : "heat.cold");
  return amount_in(settings, opening.key("concentrations"), species).value_or(ambient_of(settings, species));
}

}  // namespace

std::vector<std::string> species_names(const Settings& settings) {
  std::vector<std::string> names;
  if (const std::string& scalar = settings.word("scalar"); scalar != "none")
    names.emplace_back(scalar == "heat" ? kHeat : kDye);
  for (const Object& object : settings.objects_in_use("species")) names.push_back(object.name);
  return names;
}

double diffusivity_of(const Settings& settings, const std::string& species, double viscosity) {
  return species == kHeat || species == kDye ? viscosity / settings.number("prandtl")
                                             : settings.number(species + ".diffusivity");
}

double ambient_of(const Settings& settings, const std::string& species) {
  if (species == kDye) return 0;
  return settings.number(species == kHeat ? "heat.cold" : species + ".ambient");
}

GivenCondition common_condition(const Settings& settings, const std::string& species) {
  if (species == kDye && settings.word("dye.source") == "body") return {Value, 1};
  const auto heats = [&](const Object& object) { return is_solid(object) && has_own_heat(settings, object); };
  if (species != kHeat || settings.word("heat.source") != "body" ||
      std::ranges::any_of(settings.objects_in_use(), heats))
    return {};
  return {Value, settings.number("heat.cold") + settings.number("heat.difference")};
}

GivenCondition condition_of(const Settings& settings, const Object& object, const std::string& species,
                            GivenCondition common) {
  if (is_opening(object)) return {Inflow, entering_value(settings, object, species)};
  if (species == kDye) return common;
  if (species == kHeat) {
    const std::string& thermal = settings.word(object.key("thermal"));
    if (!has_own_heat(settings, object)) return thermal == "auto" ? common : GivenCondition{};
    return {thermal == "temperature" ? Value : Flux, settings.number(object.key(thermal))};
  }
  const std::optional<double> value = amount_in(settings, object.key("concentrations"), species);
  const std::optional<double> flux = amount_in(settings, object.key("fluxes"), species);
  if (value && flux)
    throw object_error(object.name,
                       fmt::format("it gives {} both a concentration and a flux. Keep one", quote(species)));
  if (value) return {Value, *value};
  return flux ? GivenCondition{Flux, *flux} : GivenCondition{};
}

bool passes_walls(const Settings& settings, const std::string& species) {
  const GivenCondition common = common_condition(settings, species);
  return std::ranges::any_of(settings.objects_in_use(), [&](const Object& object) {
    if (!is_solid(object) ||
        (object.is_stock && settings.word(object.key("shape")) == "none" && has_own_objects(settings)))
      return false;
    return condition_of(settings, object, species, common).passes();
  });
}

double given_heat_span(const Settings& settings) {
  if (settings.word("scalar") != "heat") return 1;
  const GivenCondition common = common_condition(settings, kHeat);
  double least = settings.number("heat.cold");
  double most = least;
  for (const Object& object : settings.objects_in_use()) {
    if (!is_solid(object) && !is_opening(object)) continue;
    const GivenCondition given = condition_of(settings, object, kHeat, common);
    if (given.kind != Value && given.kind != Inflow) continue;
    least = std::min(least, given.value);
    most = std::max(most, given.value);
  }
  const double span = (most - least) / settings.number("heat.difference");
  return span > 1.001 ? span : 1;
}

// clang-format off
std::vector<Parameter> species_parameters() {
  using enum Applies;
  using enum Scale;
  return {
    {"diffusivity", "Diffusivity", 1e-9, 1e-15, 1, "m²/s", Live, Logarithmic, "About 1e-9 for a solute in water, and 2e-5 for a gas in air."},
    {"initial", "At the start", 0.0, 0, kMaxConcentration, "", OnRestart, Linear, "Its concentration, in any unit of your choice.",
     {}, {}, "", false, false, std::pair(0.0, 1.0)},
    {"ambient", "In the wind", 0.0, 0, kMaxConcentration, "", Live, Linear, "And in what enters by an opening that gives no other.",
     {}, {}, "", false, false, std::pair(0.0, 1.0)}};
}

std::vector<Parameter> wall_species_parameters() {
  using enum Applies;
  using enum Scale;
  const Condition heated{"scalar", {"heat"s}};
  return {
    {.key = "temperature", .label = "Temperature", .initial = 293.15, .low = 0, .high = 5000, .unit = "K", .applies = Live,
     .help = "Of its surface.", .when = {heated}, .slider_range = std::pair(250.0, 450.0), .chosen_by = "thermal"},
    {.key = "heat_flux", .label = "Heat flux", .initial = 0.0, .low = -1e9, .high = 1e9, .unit = "W/m²", .applies = Live,
     .help = "Into the fluid, over all that it wets.", .when = {heated}, .slider_range = std::pair(-1e4, 1e4), .chosen_by = "thermal"},
    {"thermal", "Thermal condition", "auto"s, 0, 0, "", Live, Linear,
     "Setting one of those two chooses it. Auto follows heat.source or, if another wall has a condition, insulates it.",
     {"auto", "insulated", "temperature", "heat_flux"}, {heated}},
    amounts_parameter("concentrations", "Concentrations", "Of species on its surface, as in \"salt = 1, sugar = 0.2\"."),
    amounts_parameter("fluxes", "Fluxes", "Of species into the fluid, in their own units times m/s. Nothing else passes through it.")};
}

std::vector<Parameter> opening_species_parameters() {
  using enum Applies;
  using enum Scale;
  return {
    {"temperature", "Temperature", 0.0, 0, 5000, "K", Live, Linear, "Of what enters. At 0 it is heat.cold.", {}, {{"scalar", {"heat"s}}}},
    {"dye", "Dye", 0.0, 0, 1, "", Live, Linear, "In what enters.", {}, {{"scalar", {"dye"s}}}},
    amounts_parameter("concentrations", "Concentrations", "Of species in what enters, as in \"salt = 1, sugar = 0.2\".")};
}
// clang-format on

std::vector<Quantity> contact_metrics(const Settings& settings, const Object& object) {
  std::vector<Quantity> all;
  for (const std::string& name : species_names(settings)) {
    all.push_back({name, name, name == kHeat ? "K" : ""});
    all.back().is_headline = object.role->name == "outlet";
    all.push_back(name == kHeat ? Quantity{"heat", "heat", "W"} : Quantity{name + "_rate", "rate of " + name, "m³/s"});
    all.back().is_headline = name == kHeat && is_solid(object) && !object.is_stock;
  }
  return all;
}

std::vector<std::string> species_warnings(const Settings& settings) {
  if (settings.word("scalar") == "heat") return {};
  std::vector<std::string> found;
  for (const Object& object : settings.objects_in_use()) {
    if (!has_own_heat(settings, object)) continue;
    found.push_back(fmt::format("{} has no effect until scalar = heat.",
                                object.key(is_solid(object) ? settings.word(object.key("thermal")) : "temperature")));
  }
  return found;
}

}  // namespace dynascope::fluid
