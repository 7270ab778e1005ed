#include "sim/models/granular/granular.h"

namespace dynascope::granular {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
std::vector<Parameter> surface_parameters(bool is_wall) {
  const std::string whose = is_wall ? "Between grains and walls." : "Between two grains of different kinds it is the mean.";
  const Condition is_hertz{"contact", {"hertz"s}};
  return {
    {"friction", is_wall ? "Wall friction" : "Friction", 0.4, 0, 2, "", Live, Linear, "Coulomb's coefficient. " + whose},
    {"rolling", "Rolling friction", 0.0, 0, 1, "", Live, Linear, "The largest resisting torque, over normal force times radius. " + whose},
    {"restitution", "Restitution", 0.5, 0.05, 1, "", Live, Linear, "Rebound speed over impact speed. " + whose},
    {"cohesion", "Cohesion", 0.0, 0, 1e6, "Pa", Live, Logarithmic, "Pulls on the area of a contact. " + whose},
    {"young", "Young's modulus", 0.0, 0, 1e15, "Pa", Live, Logarithmic,
     is_wall ? "At 0 it is 1 GPa, or 100 times the modulus that is chosen for grains if that is more."
             : "At 0 it is chosen, as soft as the scene's size, speed and load allow. Softer grains take longer steps, and "
               "flow alike while their overlaps stay small.", {}, {is_hertz}},
    {"poisson", "Poisson's ratio", 0.3, 0, 0.5, "", Live, Linear, "Sets the stiffness in shear.", {}, {is_hertz}}};
}

std::vector<Parameter> kind_parameters() {
  return joined({{
    {"shape", "Shape", "sphere"s, 0, 0, "", OnRestart, Linear, "A sphere or a convex polyhedron.",
     {"sphere", "tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron", "brick", "rock"}},
    {"diameter", "Diameter", 0.0, 0, 100, "m", OnRestart, Logarithmic,
     "Of the sphere with a middling grain's volume. At 0, the first kind's is chosen from count and fill, and another's follows its size."},
    {"size", "Size", 1.0, 0.1, 10, "", OnRestart, Logarithmic, "Relative to the first kind's diameter.", {}, {{".diameter", {0.0}}}},
    {"spread", "Size spread", 1.2, 1, 10, "", OnRestart, Logarithmic,
     "The largest diameter over the smallest. Their logarithms are spread evenly by number."},
    {"share", "Share", 1.0, 0.01, 100, "", OnRestart, Logarithmic, "Parts by volume, among the kinds."},
    {"density", "Density", 2500.0, 10, 25000, "kg/m³", OnRestart, Logarithmic, "Of the solid."}},
    surface_parameters(false),
    {{"stiffness", "Stiffness", 0.0, 0, 1e15, "N/m", Live, Logarithmic,
      "Of the normal spring. The one in shear has 2/7 of it. At 0 it is chosen from the scene, and is at least 10 kN/m.", {}, {{"contact", {"linear"s}}}}}});
}

Parameter zone_size(const char* help) { return {"size", "Size", Double3{0.05, 0.05, 0.05}, 0, 1000, "m", Live, Logarithmic, help}; }

Changes follow_centre(const Settings& settings, const std::string& object, std::string_view key) {
  if (key != "at" && key != "centre") return {};
  return {{key == "at" ? "centre" : "at", settings[(object + ".").append(key)]}};
}

// A stock wall that is given a geometry no longer stands for the container's gate or floor, so it loses their defaults.
Changes follow_geometry(const Settings& settings, const std::string& object, std::string_view key) {
  const bool is_given = key == "shape" ? settings.word(object + ".shape") != "none" : key == "file" && !settings.word(object + ".file").empty();
  if (!is_given || !settings.schema().find_object(object)->is_stock) return {};
  return {{"open", false}};
}

// It also holds if the object has a geometry of its own.
Condition unless_given(Condition condition, const std::string& object) {
  condition.or_else = {{object + ".shape", {"none"s}, true}, {object + ".file", {""s}, true}};
  return condition;
}

void add_roles(Schema& schema, const Condition& has_container) {
  const std::vector<Parameter> placement = rebuilding(placement_parameters("m"));
  const std::vector<Quantity> flow = {{"mass", "mass so far", "kg"}, {"flow_rate", "flow rate", "kg/s"}};
  std::vector<Parameter> material = surface_parameters(true);
  for (Parameter& parameter : material) parameter.turns_on = "own_material";
  schema.add_role({"wall", "A rigid, two-sided surface with its own material and motion.",
    rebuilding(joined({material, {
      {"own_material", "Own material", true, 0, 0, "", Live, Linear, "Off, it has that of the object named wall. Setting any of its own turns this on."}},
      geometry_parameters("m", 0.1), placement, motion_parameters(), {
      {"open", "Open", false, 0, 0, "", Live, Linear, "As a gate: it is gone. Grains that it closes on pass through it."},
      {"delay", "Delay", 0.0, 0, 1e4, "s", Live, Logarithmic, "It stays shut until this time."}}})),
    {{"force_x", "force x", "N"}, {"force_y", "force y", "N"}, {"force_z", "force z", "N"},
     {"torque_x", "torque x", "N m"}, {"torque_y", "torque y", "N m"}, {"torque_z", "torque z", "N m"},
     {"torque", "torque", "N m"}, {"power", "power", "W"}},
    {}, {}, follow_geometry, true});
  schema.add_role({"grain", "A kind of grain, with its own shape, sizes and material.", kind_parameters(), {}, {}, {{"kinds", Index{0}}}});
  schema.add_role({"source", "Puts grains in, in place of the container's inlet, until there are `count` of them.", {
    {"shape", "Shape", "box"s, 0, 0, "", Live, Linear, "A cylinder stands along z.", {"box", "cylinder"}},
    zone_size("Along x, y and z. Grains appear only where they are clear of walls and of each other."), placement[0],
    {"mass_flow", "Mass flow", 0.0, 0, 1e6, "kg/s", Live, Logarithmic, "At 0, grains come as fast as there is room.", {}, {}, "", false, false, std::pair(0.0, 10.0)},
    {"velocity", "Velocity", Double3{0, 0, -0.3}, -50, 50, "m/s", Live, Linear, "Of new grains."}},
    flow, {}, {{"container", "none"s}, {"feed", "recycle"s}}, nullptr, true});
  schema.add_role({"inlet", "Pours grains into the container from a place that suits it, where there are no sources. Several take turns.", {
    {"time", "Pouring time", 0.0, 0, 1e4, "s", Live, Logarithmic, "For the whole count. At 0 they come as fast as there is room."},
    {"speed", "Speed", 0.3, 0, 50, "m/s", Live, Linear, "Downwards."},
    {"size", "Size", Double3{}, 0, 1000, "m", Live, Linear, "Of its box. At 0 it suits the container."},
    {"shift", "Shift", Double3{}, -1000, 1000, "m", Live, Linear, "From its usual place. It stays within the domain."}},
    {}, {{"feed", {"pour"s, "fill"s, "recycle"s}}, has_container}});
  schema.add_role({"sink", "Removes the grains whose centres enter it.",
    joined({{{"shape", "Shape", "box"s, 0, 0, "", Live, Linear, "A cylinder stands along its z.", {"box", "cylinder", "sphere"}},
             zone_size("Along its own axes. Each side must be two grains or more.")}, placement}), flow, {}, {}, nullptr, true});
  schema.add_role({"meter", "A box that measures the mass in it, and the flow through it along its own axes.",
    joined({{zone_size("Along its own axes. At 0 it is off."), {"centre", "Centre", Double3{}, -1e30, 1e30, "m", Live, Linear, "The same as `at`."}}, placement}),
    {{"mass", "mass", "kg"}, {"flow_x", "flow along x", "kg/s"}, {"flow_y", "flow along y", "kg/s"}, {"flow_z", "flow along z", "kg/s"}},
    {}, {}, follow_centre, true});
}

}  // namespace

std::shared_ptr<const Schema> schema() {
  const Condition has_container{"container", {"none"s}, true};
  const Condition has_outlet{"container", {"hopper"s, "slot"s}};
  const Condition has_gate{"container", {"hopper"s, "slot"s, "column"s}};
  const Condition has_floor{"container", {"box"s, "cylinder"s, "column"s, "table"s, "chutes"s}};
  auto schema = std::make_shared<Schema>();
  schema->add_group("Container", {
    {"container", "Container", "box"s, 0, 0, "", OnRestart, Linear,
     "A hopper is round and a slot is a wedge. A column is a tube on a floor, and the tube is its gate. A table is a bare disc. The objects wall, gate and floor take its shapes.",
     {"box", "cylinder", "hopper", "slot", "drum", "column", "table", "chutes", "none"}},
    {"width", "Width", 0.2, 0.001, 1000, "m", OnRestart, Logarithmic, "Along x, or the diameter.", {}, {has_container}},
    {"depth", "Depth", 0.1, 0.001, 1000, "m", OnRestart, Logarithmic, "Along y.", {}, {{"container", {"box"s, "slot"s, "drum"s, "chutes"s}}}},
    {"height", "Height", 0.3, 0.001, 1000, "m", OnRestart, Logarithmic, "From the floor or the outlet to the top.", {}, {has_container}},
    {"outlet", "Outlet", 0.05, 0.0001, 1000, "m", OnRestart, Logarithmic, "Its diameter, or the slot's width.", {}, {has_outlet}},
    {"wall_angle", "Wall angle", 30.0, 5, 90, "°", OnRestart, Linear, "From the vertical. At 90 the bottom is flat.", {}, {has_outlet}},
    {"periodic", "Periodic along", "none"s, 0, 0, "", OnRestart, Linear, "Those sides have no walls. Only a box can be periodic along x.",
     {"none", "y", "xy"}, {{"container", {"box"s, "slot"s, "drum"s}}}},
    {"rough", "Rough base", 0.0, 0, 10, "diameters", Live, Linear,
     "When this is set, grains whose centres lie within it of the floor are held still from then on.", {}, {{"container", {"box"s, "cylinder"s, "column"s, "table"s}}}},
  });
  schema->add_group("Input", {
    {"input.role", "The input is", "container"s, 0, 0, "", OnRestart, Linear,
     "An input mesh is the container, or its hull is the shape of the first kind of grain.", {"container", "grain"}},
    {"input.unit", "Its unit", "m"s, 0, 0, "", OnRestart, Linear, "Of a container's coordinates.", {"m", "cm", "mm", "in", "ft"}},
    {"input.holds", "Grains go", "auto"s, 0, 0, "", OnRestart, Linear,
     "Inside the space that a closed mesh encloses, or in from above a solid one. Auto goes by its shape.", {"auto", "inside", "above"}},
    {"input.up", "Its top points to", "+z"s, 0, 0, "", OnRestart, Linear, "In the mesh's own axes.", {"+z", "-z", "+y", "-y", "+x", "-x"}},
  }, {has_container});
  schema->add_group("Feed", {
    {"count", "Grains", Index{10000}, 1, 2e8, "", OnRestart, Logarithmic, "How many are inserted or, when they are recycled, kept present."},
    {"fill", "Fill", 0.5, 0.01, 1, "", OnRestart, Linear, "The share of the container that they take up, if their diameter is chosen."},
    {"feed", "Feed", "fill"s, 0, 0, "", OnRestart, Linear,
     "Once: all at the start. Pour: all through the inlet. Fill: as many as fit at the start, and the rest through the inlet. "
     "Recycle: likewise, and those that leave are replaced.", {"once", "pour", "fill", "recycle"}},
    {"kinds", "Kinds of grain", Index{1}, 0, 3, "", OnRestart, Linear, "How many of the stock kinds are in use: grain, second and third. Objects with role = grain come after them."},
  });
  schema->add_group("Motion", {
    {"rpm", "Rotation", 0.0, -600, 600, "rpm", Live, Linear, "Of the container about its axis.", {}, {has_container}, "", false, false, std::pair(-60.0, 60.0)},
    {"axis", "Axis", "auto"s, 0, 0, "", OnRestart, Linear, "Through its middle. Auto is y for a drum, and otherwise z.", {"auto", "x", "y", "z"}, {has_container}},
    {"slide", "Sliding", Double3{}, -10, 10, "m/s", Live, Linear, "The container's velocity. The domain stays where it is.", {}, {has_container}},
    {"shake.amplitude", "Shaking", Double3{}, 0, 1, "m", Live, Logarithmic, "The amplitude along each axis.", {}, {has_container}},
    {"shake.frequency", "Frequency", 30.0, 0.1, 1000, "Hz", Live, Logarithmic, "Of the shaking.", {}, {has_container}},
    {"gravity", "Gravity", 9.81, 0, 100, "m/s²", Live, Linear, "Its strength."},
    {"drag", "Drag", 0.0, 0, 1000, "1/s", Live, Logarithmic, "Of a still fluid. Grains sink at gravity over this."},
    {"slope", "Slope", 0.0, -90, 90, "°", Live, Linear, "Tilts gravity from -z towards +x."},
  });
  schema->add_group("Discharge", {
    {"meter", "Discharge level", 0.0, -1000, 1000, "m", OnRestart, Linear, "Grains below this height count as discharged."}});
  schema->add_group("Numerics", {
    {"contact", "Contact law", "hertz"s, 0, 0, "", Live, Linear, "Hertz-Mindlin, or a linear spring and dashpot.", {"hertz", "linear"}},
    {"least_young", "Softest grains", 5e6, 1e4, 1e12, "Pa", Live, Logarithmic, "A Young's modulus that is chosen is no lower than this.", {},
     {{"contact", {"hertz"s}}}},
    {"time_step", "Time step", 0.0, 0, 1, "s", Live, Logarithmic, "At 0 it follows the materials."},
    {"orientations", "Follow the spheres' turns", true, 0, 0, "", OnRestart, Linear,
     "Only exports use them, and they take time and memory. Those of polyhedra are always followed."},
    {"chains", "Contacts shown from", 0.0, 0, 1e4, "grain weights", Live, Logarithmic,
     "Weaker contacts are left out of the output 'contacts', which leaves the force chains."},
  });
  add_roles(*schema, has_container);
  schema->add_stock_object("wall", "wall", {}, {unless_given(has_container, "wall")});
  schema->add_stock_object("gate", "wall", {{"own_material", false}, {"open", true}}, {unless_given(has_container, "gate")}, {unless_given(has_gate, "gate")});
  schema->add_stock_object("floor", "wall", {{"own_material", false}}, {unless_given(has_container, "floor")}, {unless_given(has_floor, "floor")});
  schema->add_stock_object("inlet", "inlet");
  schema->add_stock_object("grain", "grain", {}, {{"kinds", {Index{0}}, true}});
  schema->add_stock_object("second", "grain", {}, {{"kinds", {Index{2}, Index{3}}}});
  schema->add_stock_object("third", "grain", {}, {{"kinds", {Index{3}}}});
  for (const char* name : {"meter1", "meter2"}) schema->add_stock_object(name, "meter", {{"size", Double3{}}});
  return schema;
}
// clang-format on

}  // namespace dynascope::granular
