#include "sim/models/angiogenesis/roles.h"

#include <fmt/format.h>

#include <set>

#include "sim/base/text.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/scene/objects.h"

namespace dynascope::angiogenesis {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// They are named `role`, `role`2 and so on, and the first `count_key` of them are in use.
void add_counted_objects(Schema& schema, const std::string& role, const std::string& count_key,
                         const std::vector<Changes>& defaults) {
  const Index most = std::ssize(defaults);
  for (Index number = 1; number <= most; ++number) {
    Condition is_counted{count_key};
    for (Index count = number; count <= most; ++count) is_counted.values.emplace_back(count);
    schema.add_stock_object(number == 1 ? role : role + std::to_string(number), role, defaults[number - 1],
                            {is_counted});
  }
}

Changes follow_position(const Settings& settings, const std::string& object, std::string_view key) {
  if (key != "at" && key != "position") return {};
  return {{key == "at" ? "position" : "at", settings[(object + ".").append(key)]}};
}

// clang-format off
// The tissue's size may come from an input, so the two forms of a place cannot be kept equal, and a flag picks one.
// It comes last, so that it is also the last to be read from a saved scene.
std::vector<Parameter> place_parameters(const PlaceKeys& keys, const std::string& label, Double3 fractions, Applies applies) {
  Parameter micrometres{keys.micrometres, label + " in µm", Double3{}, -1e9, 1e9, "µm", applies, Linear,
    "From the tissue's corner or, with an input, in its coordinates."};
  micrometres.slider_range = {0, 4000};
  micrometres.turns_on = keys.uses_micrometres;
  return {
    {keys.fractions, label, fractions, 0, 1, "", applies, Linear, "As fractions of the tissue.", {}, {{"."s + keys.uses_micrometres, {false}}}},
    micrometres,
    {keys.uses_micrometres, label + " is in µm", false, 0, 0, "", applies, Linear,
     fmt::format("Setting `{}` turns it on. `{}` is then not used.", keys.micrometres, keys.fractions)}};
}

void add_tumour_role(Schema& schema) {
  const Double3 place{1600, 1000, 1000};
  schema.add_role({"tumour", "Gives off the growth factor of the hybrid and continuum forms.", {
    {"shape", "Shape", "round"s, 0, 0, "", Live, Linear, "A plane across the tissue (in 2D a line), or a ball (in 2D a disc).", {"plane", "round"}},
    {"position", "Position", place, 0, kTissueSize, "µm", Live, Linear, "Of its centre. Its growth factor moves with it. A plane uses only x."},
    {"at", "At", place, 0, kTissueSize, "µm", Live, Linear, "The same as `position`."},
    {"radius", "Radius", 200.0, 20, 450, "µm", Live, Linear, "Tips end when they come this near to the centre, or to the plane."}},
    {}, {{"model", {"hybrid"s, "continuum"s}}}, {{"tumours", Index{0}}}, follow_position, true});
}

void add_coupled_roles(Schema& schema) {
  const Condition coupled{"model", {"coupled"s}};
  const Double3 middle{0.5, 0.5, 0.5};
  schema.add_role({"implant", "A ball of living tumour, at the start of the coupled form.",
    joined({place_parameters(kCentreKeys, "Position", middle, OnRestart),
            {{"radius", "Radius", 200.0, 20, 2000, "µm", OnRestart, Logarithmic, "At the start. It should span two cells or more."}}}),
    {}, {coupled}, {{"model", "coupled"s}, {"implants", Index{0}}}});
  schema.add_role({"parent", "A vessel with its own inlet and outlet, at the start of the coupled form.",
    joined({place_parameters(kInletKeys, "Inlet", {0.2, 0, 0.3}, OnRestart), place_parameters(kOutletKeys, "Outlet", {0.2, 1, 0.3}, OnRestart), {
      {"bend", "Bend", Double3{}, -1, 1, "", OnRestart, Linear, "How far its middle is moved sideways, as fractions of the tissue."},
      {"radius", "Radius", 18.0, 3, 100, "µm", OnRestart, Logarithmic, "It stays as it is."},
      {"inlet", "Inlet pressure", 60.0, 0, 150, "mmHg", OnRestart, Linear, "About 60 for an arteriole, and 20 for a venule."},
      {"outlet", "Outlet pressure", 50.0, 0, 150, "mmHg", OnRestart, Linear, "At its other end."}}}),
    {}, {coupled, {"network", {"parents"s}}}, {{"model", "coupled"s}, {"parents", Index{0}}}});
  schema.add_role({"pellet", "Gives off growth factor in the coupled form.",
    joined({{{"strength", "Pellet's strength", 10.0, 0, 20, "", Live, Logarithmic,
              "What it gives off, as a multiple of the same volume of hypoxic tumour. At 0 it is not there."}},
            place_parameters(kCentreKeys, "Pellet's position", middle, Live),
            {{"radius", "Pellet's radius", 150.0, 20, 1000, "µm", Live, Logarithmic, "Tips end at its surface."}}}),
    {}, {coupled}, {{"model", "coupled"s}}, nullptr, true});
}

void add_drug_role(Schema& schema) {
  Parameter now{"doses", "Dose now", Index{0}, 0, 1000, "", Live, Linear, "Counts the doses given by hand. Each rise by 1 gives a bolus at the next step."};
  now.is_counter = true;
  schema.add_role({"drug", "The blood brings it to the tissue in the coupled form. The schedule gives it by its name.", {
    {"action", "Action", "cytotoxic"s, 0, 0, "", Live, Linear,
     "It kills living tumour, hastens the growth factor's decay, or is only a tracer.", {"cytotoxic", "antiangiogenic", "none"}},
    now,
    {"dose", "Dose", 5.0, 0.01, 1000, "mg/kg", Live, Logarithmic, "Of each bolus that is given by hand."},
    {"half_effect", "Half effect at", 1.0, 0.001, 1000, "mg/L", Live, Logarithmic,
     "The level in the tissue that kills at half the most, or that halves the growth factor's life.", {}, {{".action", {"none"s}, true}}},
    {"kill", "Most killing", 1.5, 0, 20, "1/day", Live, Linear,
     "The rate at which living tumour dies, far above the level of half effect.", {}, {{".action", {"cytotoxic"s}}}},
    {"half_life", "Half-life in blood", 12.0, 0.1, 1000, "h", Live, Logarithmic, "Of its elimination from the body."},
    {"volume", "Distribution volume", 1.0, 0.03, 100, "L/kg", Live, Logarithmic, "A bolus raises the blood's level by the dose over this."},
    {"permeability", "Permeability", 0.3, 0.001, 10, "µm/s", Live, Logarithmic, "Of the vessels' walls."},
    {"diffusivity", "Diffusivity", 10.0, 0.1, 1000, "µm²/s", Live, Logarithmic, "In the tissue."},
    {"tissue_half_life", "Half-life in tissue", 0.5, 0.01, 1000, "h", Live, Logarithmic, "Of its uptake and breakdown there."}},
    {{"in_blood", "in blood", "mg/L"}}, {{"model", {"coupled"s}}}, {{"model", "coupled"s}}});
}
// clang-format on

Changes stock_tumour(const std::string& shape, Double3 place) {
  return {{"shape", shape}, {"position", place}, {"at", place}};
}

// These cross the tissue along y, in opposite directions.
Changes arteriole(double x, double z) { return {{"from", Double3{x, 0, z}}, {"to", Double3{x, 1, z}}}; }
Changes venule(double x, double z) {
  return {{"from", Double3{x, 1, z}}, {"to", Double3{x, 0, z}}, {"radius", 24.0}, {"inlet", 20.0}, {"outlet", 15.0}};
}

Changes stock_implant(Double3 fractions) { return {{"position", fractions}}; }

}  // namespace

void add_roles(Schema& schema) {
  add_tumour_role(schema);
  add_coupled_roles(schema);
  add_drug_role(schema);
  schema.add_stock_object("cytotoxic", "drug");
  schema.add_stock_object("antiangiogenic", "drug",
                          {{"action", "antiangiogenic"s},
                           {"dose", 2.0},
                           {"half_effect", 2.0},
                           {"half_life", 120.0},
                           {"volume", 0.1},
                           {"permeability", 0.01},
                           {"tissue_half_life", 24.0}});
  add_counted_objects(schema, "tumour", "tumours",
                      {stock_tumour("plane", {2000, 1000, 1000}), stock_tumour("round", {1600, 400, 1400}),
                       stock_tumour("round", {1600, 1600, 600}), stock_tumour("round", {1200, 1000, 1700})});
  add_counted_objects(schema, "implant", "implants",
                      {stock_implant({0.5, 0.5, 0.5}), stock_implant({0.3, 0.25, 0.6}), stock_implant({0.7, 0.75, 0.4}),
                       stock_implant({0.5, 0.2, 0.3})});
  add_counted_objects(schema, "parent", "parents",
                      {arteriole(0.2, 0.3), venule(0.8, 0.3), arteriole(0.75, 0.75), venule(0.25, 0.75),
                       arteriole(0.5, 0.1), venule(0.5, 0.9)});
  schema.add_stock_object("pellet", "pellet", {{"strength", 0.0}});
}

std::vector<std::string> drug_names(const Settings& settings) {
  std::vector<std::string> names;
  for (const Object& object : settings.schema().objects()) {
    if (object.role->name == "drug") names.push_back(object.name);
  }
  return names;
}

Float3 place_of(const Settings& settings, const Object& object, const PlaceKeys& keys, const Grid& grid,
                Double3 origin) {
  if (!settings.flag(object.key(keys.uses_micrometres)))
    return position_in(grid, settings.vector(object.key(keys.fractions)));
  const Double3 given = settings.vector(object.key(keys.micrometres));
  const Double3 size = grid.size().as<double>();
  const Double3 inside = upper_corner(lower_corner(given - origin, size), Double3{});
  // The tissue's sides are rounded to whole cells, so a point on a face may be half a cell out.
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(given[axis] - origin[axis] - inside[axis]) <= 0.501 * grid.spacing) continue;
    throw object_error(object.name, fmt::format("{} = {} is outside the tissue, whose {} runs from {} to {} µm",
                                                keys.micrometres, to_toml(given), "xyz"[axis],
                                                format_number(origin[axis]), format_number(origin[axis] + size[axis])));
  }
  return inside.as<float>();
}

std::vector<std::string> unused_objects(const Settings& settings) {
  std::vector<std::string> warnings;
  std::set<std::string> roles;
  for (const Object& object : settings.schema().objects()) {
    if (object.is_stock || !roles.insert(object.role->name).second) continue;
    const std::vector<std::string> causes = settings.unmet_conditions(settings.schema()[object.key("role")]);
    if (!causes.empty()) {
      warnings.push_back(fmt::format("With {}, the role {} is not used, so {} has no effect.", causes[0],
                                     quote(object.role->name), quote(object.name)));
    }
  }
  return warnings;
}

}  // namespace dynascope::angiogenesis
