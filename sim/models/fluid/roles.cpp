#include "sim/models/fluid/roles.h"

#include <algorithm>
#include <cmath>

#include "sim/engine/kinematics.h"
#include "sim/models/fluid/domain.h"
#include "sim/models/fluid/openings.h"
#include "sim/models/fluid/species.h"
#include "sim/scene/objects.h"

namespace dynascope::fluid {
namespace {

using namespace std::string_literals;

constexpr Double3 kStockPosition{0.3, 0.5, 0.5};

// clang-format off
std::vector<Parameter> wall_parameters() {
  using enum Applies;
  using enum Scale;
  const std::vector<std::string> axes = {"-x", "+x", "-y", "+y", "-z", "+z"};
  const Condition is_3d{"dimensions", {Index{3}}};
  // A scene is read in this order, so the key that says which of `position` and `at` holds comes after both.
  std::vector<Parameter> all = dynascope::joined({geometry_parameters("m", 0.1), {
    {"position", "Position", Double3{}, 0, 1, "", Live, Linear,
     "Of its centre, as fractions of the domain. It is kept inside, so z = 0 stands it on the floor.", {},
     {{".keeps_place", {false}}}}},
    placement_parameters("m"), {
    {"placed_by", "Placed by", "at"s, 0, 0, "", Live, Linear, "Whichever of the two was set last.", {"at", "position"}}},
    motion_parameters(), {
    {"spin", "Spin", 0.0, -1000, 1000, "rev/s", Live, Linear,
     "The same as rpm. The stock body spins about the centroid of its surface.", {}, {}, "", false, false, std::pair(-20.0, 20.0)},
    {"spin_axis", "Spins about", "z"s, 0, 0, "", OnRestart, Linear, "The same as axis. In 2D the stock body spins about z.",
     {"x", "y", "z"}, {is_3d}},
    {"length", "Length", 0.0, 0, 1000, "m", OnRestart, Logarithmic,
     "From nose to tail (of a flat plate, its largest size). At 0 it follows from its size or the file's unit. With "
     "neither, the stock body is fitted to the tunnel."},
    {"keeps_place", "Keep the file's place", false, 0, 0, "", OnRestart, Linear,
     "Leaves the stock body's mesh where its coordinates put it, as other objects are by default."},
    {"spans", "Spans", "none"s, 0, 0, "", OnRestart, Linear,
     "Stretches it through the tunnel from side to side, along this axis.", {"none", "y", "z"}, {is_3d}},
    {"forward", "Nose points to", "-x"s, 0, 0, "", OnRestart, Linear,
     "The direction in the mesh's own axes that is turned into the wind.", axes},
    {"up", "Top points to", "+z"s, 0, 0, "", OnRestart, Linear,
     "The direction in the mesh's own axes that is turned up. If it lies along the nose, +z or else +x is taken.", axes},
    {"reference", "Coefficients by", "frontal"s, 0, 0, "", Live, Linear,
     "Of the first wall: its area before pitch and yaw, from the front or, as for a wing, from above.", {"frontal", "plan"},
     {{".reference_area", {0.0}}}},
    {"reference_area", "Reference area", 0.0, 0, 1000, "m²", Live, Logarithmic,
     "Of the first wall. Above 0, the drag and lift coefficients use it."}},
    wall_species_parameters()});
  const auto own = [&](const char* key) -> Parameter& { return *std::ranges::find(all, key, &Parameter::key); };
  // These also apply to the scene's input, which is no `file`.
  own("part").when.clear();
  own("unit").when = {{".length", {0.0}}};
  own("unit").choices.emplace_back("none");
  own("unit").help += " With none, the stock body is fitted to the tunnel.";
  own("size").help += " At [0, 0, 0] it has its own proportions.";
  own("pitch").help = "Nose up: the angle of attack. It turns about y, after roll. In 2D it turns about -z.";
  own("spin").same_as = "rpm";
  own("spin_axis").same_as = "axis";
  own("pitch").slider_range = {-90.0, 90.0};
  return all;
}

std::vector<Parameter> opening_parameters(bool is_inlet) {
  using enum Applies;
  using enum Scale;
  const Condition on_no_face{".face", {"none"s}};
  const Condition has_geometry{".shape", {"none"s}, true, {{".file", {""s}, true}}};
  const auto given = [](Parameter parameter, double slider_limit) {
    parameter.varies_in_time = true;
    parameter.varies_in_space = parameter.key == "speed";
    parameter.chosen_by = "given";
    parameter.slider_range = {0, slider_limit};
    return parameter;
  };
  std::vector<Parameter> geometry = geometry_parameters("m", 0.1);
  std::vector<Parameter> placement = placement_parameters("m");
  for (Parameter& parameter : geometry) parameter.when.push_back(on_no_face);
  for (Parameter& parameter : placement) parameter.when = {on_no_face, has_geometry};
  const std::vector<Condition> on_mouth = {on_no_face, {".shape", {"none"s}}, {".file", {""s}}};
  return dynascope::joined({{
    given({"flow_rate", "Flow rate", 0.0, -1e6, 1e6, "m³/s", Live, Logarithmic, "In 2D, for a metre of depth."}, 0.1),
    given({"speed", "Speed", 0.0, -1000, 1000, "m/s", Live, Logarithmic,
           "Its mean across the opening or, as a formula of x, y and z, that at each place."}, 100),
    given({"pressure", "Pressure", 0.0, -1e9, 1e9, "Pa", Live, Logarithmic, "Its mean across the opening."}, 1e5),
    {"given", "Given", is_inlet ? "flow_rate"s : "pressure"s, 0, 0, "", Live, Linear, "Whichever of the three was set last.",
     {"flow_rate", "speed", "pressure"}},
    {"profile", "Profile", "developed"s, 0, 0, "", Live, Linear,
     "As at the end of a long duct of its section, or flat. An outlet with a pressure takes what arrives.", {"developed", "uniform"}},
    {.key = "opening", .label = "Opening", .initial = Double3{}, .low = -1e30, .high = 1e30, .unit = "m",
     .help = "It takes the vessel's opening whose centre is nearest to this point.", .when = on_mouth, .turns_on = "has_opening"},
    {"has_opening", "Has an opening", false, 0, 0, "", OnRestart, Linear,
     "Setting `opening` turns it on. Otherwise it takes the opening that is left over.", {}, on_mouth},
    {"face", "Face", "none"s, 0, 0, "", OnRestart, Linear, "It takes all of this face of the domain that is wet.",
     {"none", "-x", "+x", "-y", "+y", "-z", "+z"}}},
    geometry, placement, opening_species_parameters()});
}

std::vector<Parameter> refine_parameters() {
  using enum Applies;
  using enum Scale;
  return {
    {"at", "At", Double3{}, -1e6, 1e6, "m", OnRestart, Linear, "Its centre.", {}, {}, "", false, false, std::pair(-5.0, 5.0)},
    {"size", "Size", Double3{0.1, 0.1, 0.1}, 0, 1e6, "m", OnRestart, Logarithmic, "Along x, y and z.", {}, {}, "", false, false, std::pair(0.001, 10.0)},
    {"cell_size", "Cell size", 0.0, 0, 1000, "m", OnRestart, Logarithmic,
     "The largest that it may have. At 0 it has the cells that the walls have, and at most half of the coarsest."}};
}

std::vector<Parameter> porous_parameters() {
  using enum Applies;
  using enum Scale;
  std::vector<Parameter> placement = placement_parameters("m");
  std::erase_if(placement, [](const Parameter& parameter) { return parameter.key == "parent"; });
  for (Parameter& parameter : placement) parameter.applies = OnRestart;
  return dynascope::joined({{
    {"permeability", "Permeability", 0.0, 0, 1e6, "m²", Live, Logarithmic,
     "The pressure falls by the dynamic viscosity times the speed over this, for each metre. At 0 there is no such loss.", {}, {}, "",
     false, false, std::pair(1e-10, 1e-2)},
    {"inertial_loss", "Inertial loss", 0.0, 0, 1e9, "1/m", Live, Logarithmic,
     "The pressure also falls by this many dynamic pressures for each metre: a screen's loss coefficient over its thickness.", {}, {},
     "", false, false, std::pair(0.1, 1e5)}},
    geometry_parameters("m", 0.1), placement});
}
// clang-format on

Changes in_water(Changes changes) {
  changes.insert(changes.end(), {{"viscosity", 1e-6},
                                 {"density", 998.0},
                                 {"prandtl", 7.0},
                                 {"heat.expansion", 2.1e-4},
                                 {"heat.capacity", 4182.0}});
  return changes;
}

// Sets the one of `at` and `position` that was not given. A fitted domain's size is not known here.
Changes follow_place(const Settings& settings, const std::string& object, const std::string& given) {
  Changes changes{{"placed_by", given}};
  if (is_fitted(settings)) return changes;
  const Double3 size = given_size(settings);
  const Double3 origin = settings.vector("origin");
  Double3 other = settings.vector(object + "." + given);
  for (int axis = 0; axis < 3; ++axis) {
    other[axis] = given == "at" ? clamp((other[axis] - origin[axis]) / size[axis], 0.0, 1.0)
                                : origin[axis] + other[axis] * size[axis];
  }
  changes.emplace_back(given == "at" ? "position" : "at", other);
  return changes;
}

Changes follow_wall(const Settings& settings, const std::string& object, std::string_view key) {
  const auto own = [&](std::string_view name) -> const Value& { return settings[(object + ".").append(name)]; };
  if (key == "at" || key == "position") return follow_place(settings, object, std::string(key));
  if (key == ".size" || key == ".origin" || key == "placed_by")
    return follow_place(settings, object, std::get<std::string>(own("placed_by")));
  if (key == "axis" || key == "spin_axis") return {{key == "axis" ? "spin_axis" : "axis", own(key)}};
  if (key == "spin") return {{"rpm", 60 * as_number(own(key))}};
  if (key == "rpm") return {{"spin", std::holds_alternative<double>(own(key)) ? as_number(own(key)) / 60 : 0.0}};
  return {};
}

}  // namespace

void add_roles(Schema& schema, const Condition& flows) {
  const std::vector<Quantity> metrics = {{"force_x", "force x", "N"},
                                         {"force_y", "force y", "N"},
                                         {"force_z", "force z", "N"},
                                         {"torque", "torque", "N m"},
                                         {"power", "power", "W"}};
  schema.add_role({.name = "wall",
                   .help = "A solid or a thin sheet that the fluid flows round.",
                   .parameters = rebuilding(wall_parameters()),
                   .metrics = metrics,
                   .when = {flows},
                   .scene_defaults = {{"size", Double3{}}, {"resolution", Index{0}}},
                   .follow = follow_wall,
                   .is_live = true,
                   .is_stock_live = false,
                   .further_metrics = contact_metrics});
  schema.add_role({.name = "vessel",
                   .help = "A closed surface that holds the fluid. All outside it is solid.",
                   .parameters = dynascope::joined({geometry_parameters("m", 0.1), placement_parameters("m"),
                                                    motion_parameters(), wall_species_parameters()}),
                   .metrics = metrics,
                   .when = {flows},
                   .scene_defaults = in_water({{"size", Double3{}}}),
                   .further_metrics = contact_metrics});
  for (const bool is_inlet : {true, false}) {
    schema.add_role(
        {.name = is_inlet ? "inlet" : "outlet",
         .help = is_inlet ? "Where fluid enters: a vessel's opening, a face of the domain, or a flat shape on a wall."
                          : "Where fluid leaves. It is at pressure 0 unless it says otherwise.",
         .parameters = opening_parameters(is_inlet),
         .metrics = opening_metrics(),
         .when = {flows},
         .scene_defaults = in_water({{"resolution", Index{0}},
                                     {"heat.source", "none"s},
                                     {"dye.source", "brush"s},
                                     {"boundary.x", "wall"s},
                                     {"boundary.y", "wall"s},
                                     {"boundary.z", "wall"s}}),
         .further_metrics = contact_metrics});
  }
  schema.add_role({.name = "porous",
                   .help = "A closed shape that the fluid passes through against a resistance, such as a filter.",
                   .parameters = porous_parameters(),
                   .metrics = {metrics.begin(), metrics.begin() + 3},
                   .when = {flows}});
  schema.add_role({.name = "species",
                   .help = "Something dissolved that the flow carries. Inlets and walls give it by its name.",
                   .parameters = species_parameters(),
                   .metrics = {{.name = "mean", .label = "mean", .is_headline = true},
                               {"deviation", "deviation"},
                               {"min", "least"},
                               {"max", "greatest"}},
                   .when = {flows}});
  schema.add_role({.name = "refine",
                   .help = "A box in which the cells are smaller.",
                   .parameters = refine_parameters(),
                   .when = {flows}});
  schema.add_stock_object(kStockBody, "wall",
                          {{"unit", "none"s},
                           {"size", Double3{}},
                           {"position", kStockPosition},
                           {"at", Double3{kStockPosition.x * kUsualSize.x, kStockPosition.y * kUsualSize.y,
                                          kStockPosition.z * kUsualSize.z}},
                           {"placed_by", "position"s},
                           {"axis", "x"s},
                           {"spin_axis", "x"s}});
}

bool has_own_objects(const Settings& settings) {
  return std::ranges::any_of(settings.schema().objects(), [](const Object& object) {
    return !object.is_stock && (is_solid(object) || is_opening(object));
  });
}

std::vector<Object> openings_in(const Settings& settings) {
  std::vector<Object> found;
  for (const Object& object : settings.schema().objects()) {
    if (is_opening(object) && settings.is_active(settings.schema()[object.key("role")])) found.push_back(object);
  }
  return found;
}

Settings with_pitch_in_plane(Settings settings) {
  for (const Object& wall : settings.objects_in_use()) {
    if (!pitches_in_plane(settings, wall)) continue;
    const double yaw = settings.number(wall.key("yaw")) - settings.number(wall.key("pitch"));
    settings.set(wall.key("yaw"), std::remainder(yaw, 360));
    settings.set(wall.key("pitch"), 0.0);
  }
  return settings;
}

bool moves_openings(const Settings& before, const Settings& after) {
  if (openings_in(before).empty()) return false;
  static const std::vector<Parameter> keys = dynascope::joined({placement_parameters("m"), motion_parameters()});
  for (const Object& object : before.schema().objects()) {
    if (!is_opening(object) && object.role->name != "vessel") continue;
    std::string name = object.name;
    for (int depth = 0; depth <= Kinematics::kMaxAncestors && before.schema().has(name + ".parent"); ++depth) {
      for (const Parameter& parameter : keys) {
        const std::string key = name + "." + parameter.key;
        if (before.schema().has(key) && (!after.schema().has(key) || before[key] != after[key])) return true;
      }
      name = before.word(name + ".parent");
    }
  }
  return false;
}

}  // namespace dynascope::fluid
