#include "sim/models/fluid/domain.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/refinement.h"
#include "sim/models/fluid/roles.h"

namespace dynascope::fluid {
namespace {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
void add_flow(Schema& schema, const Condition& flows) {
  const std::vector<Condition> has_inlet = {flows, {"boundary.x", {"tunnel"s}}, {"wind_heading", {0.0}}};
  schema.add_group("Flow", {
    {"speed", "Speed", 10.0, 0.001, 100, "m/s", Live, Logarithmic,
     "Of the wind at the inlet (its mean), and of a lid or a road. It also sets the time step. Where only objects drive the flow, the fastest wall takes its place.", {}, {flows}},
    {"wind_heading", "Wind blows towards", 0.0, -360, 360, "°", OnRestart, Linear,
     "From +x towards +y. A wind that is not along +x has open faces in place of the inlet and the outlet. Drag is along "
     "it, and lift across it.", {}, {flows}},
    {"wind_climb", "Wind climbs", 0.0, -90, 90, "°", OnRestart, Linear, "Above the x-y plane.", {}, {flows, {"dimensions", {Index{3}}}}},
    {"reynolds", "Reynolds number", 0.0, 0, 1e9, "", Live, Logarithmic,
     "Above 0, it sets the viscosity, from the speed and the body's length (with no body, the domain's y size, or for "
     "the vortex that over 2 pi).", {}, {flows}},
    {"viscosity", "Viscosity", 1.5e-5, 1e-7, 1, "m²/s", Live, Logarithmic,
     "Kinematic. Air has 1.5e-5 and water 1e-6.", {}, {{"reynolds", {0.0}}, {"heat.rayleigh", {0.0}}}},
    {"density", "Density", 1.204, 0.01, 20000, "kg/m³", Live, Logarithmic, "It scales pressures and forces."},
    {"acceleration", "Body force", 0.0, -100, 100, "m/s²", Live, Linear,
     "Per unit mass, along x. It drives the flow through a periodic duct.", {}, {flows}},
    {"inlet", "Inlet", "uniform"s, 0, 0, "", OnRestart, Linear,
     "A parabolic one falls to zero at each side that is neither periodic nor slip.", {"uniform", "parabolic"},
     has_inlet},
    {"inlet_turbulence", "Inlet turbulence", 0.0, 0, 0.3, "", OnRestart, Linear,
     "Its intensity: the standard deviation of each component of the velocity, over the speed.", {}, has_inlet},
    {"eddy_size", "Eddy size", 0.0, 0, 1000, "m", OnRestart, Logarithmic,
     "The integral length of that turbulence. At 0 it is the body's thickness or, with none, an eighth of the domain's y size.", {},
     {flows, {"inlet_turbulence", {0.0}, true}}},
    {"start", "Start from", "wind"s, 0, 0, "", OnRestart, Linear,
     "The inlet's wind, still fluid, or the Taylor-Green vortex.", {"wind", "rest", "vortex"}, {flows}},
    {"smooth_start", "Start smoothly", true, 0, 0, "", OnRestart, Linear,
     "A body eases into the wind, or a still tunnel's wind rises. Otherwise the forces ring at first.", {},
     {flows, {"start", {"wind"s, "rest"s}}}},
  });
}

void add_scalar(Schema& schema, const Condition& flows) {
  const Condition heated{"scalar", {"heat"s}};
  schema.add_group("Heat and dye", {
    {"scalar", "Carries", "none"s, 0, 0, "", OnRestart, Linear, "Heat is buoyant, and dye is not. Objects in the role species are carried as well.", {"none", "heat", "dye"}},
    {"prandtl", "Prandtl number", 0.71, 0.01, 10000, "", Live, Logarithmic,
     "Viscosity over diffusivity. For dye, the Schmidt number.", {}, {{"scalar", {"heat"s, "dye"s}}}},
    {"dye.source", "Dye comes from", "streaks"s, 0, 0, "", OnRestart, Linear,
     "Bands on the upstream face, the body's surface, or only the brush.", {"streaks", "body", "brush"},
     {{"scalar", {"dye"s}}}},
    {"heat.source", "Hot part", "body"s, 0, 0, "", OnRestart, Linear,
     "The floor or the side at x = 0, with the opposite face cold; or the body; or none. Walls and inlets may also have their own.",
     {"body", "floor", "side", "none"}, {heated}},
    {"heat.rayleigh", "Rayleigh number", 0.0, 0, 1e10, "", Live, Logarithmic,
     "Above 0, it sets the viscosity, from the distance between the hot and the cold face, or the body's length.", {},
     {heated}},
    {"heat.cold", "Cold temperature", 293.15, 0, 5000, "K", Live, Linear, "Of the cold face and the inlet.", {}, {heated}},
    {"heat.difference", "Hot less cold", 10.0, 0.001, 1000, "K", Live, Logarithmic,
     "The Boussinesq model holds while this times the expansion is small.", {}, {heated}},
    {"heat.expansion", "Expansion", 0.0034, 0, 1, "1/K", Live, Logarithmic, "Air has 0.0034 and water 0.0002.", {}, {heated}},
    {"heat.capacity", "Specific heat", 1005.0, 1, 1e5, "J/(kg K)", Live, Logarithmic,
     "Air has 1005 and water 4182. With the density and the Prandtl number, it gives the conductivity.", {}, {heated}},
    {"heat.gravity", "Gravity", 9.81, 0, 100, "m/s²", Live, Linear, "Along -z, or in 2D along -y.", {}, {heated}},
    {"heat.disturbance", "First disturbance", 0.01, 0, 0.1, "", OnRestart, Linear,
     "The size of the noise, and of one wave along x, on the conduction profile that it starts from.", {},
     {heated, {"heat.source", {"floor"s, "side"s}}}},
  }, {flows});
}

void add_domain(Schema& schema, const Condition& flows) {
  const std::vector<std::string> sides = {"open", "wall", "slip", "periodic", "lid", "floor", "road"};
  schema.add_group("Domain", {
    {"problem", "Problem", "flow"s, 0, 0, "", OnRestart, Linear,
     "Flow in a tunnel or a box, or the permeability of a porous sample.", {"flow", "porous"}},
    {"resolution", "Resolution", Index{96}, 0, 16384, "cells", OnRestart, Logarithmic,
     "Along the domain's longest side, before any refinement. Cells are cubes. At 0 it is chosen to suit the walls, inlets and outlets. A scan has its own.",
     {}, {}, "", false, false, std::pair(4.0, 2048.0)}});
  schema.add_group("Domain", {
    {"levels", "Levels", Index{0}, 0, kMaxLevels, "", OnRestart, Linear,
     "Each halves the cells round the walls and their wakes. At 0 there are as many as the loads in a wind need, unless that "
     "would give a set resolution over four times its cells, or 27 million more. Blades and ridges may get one more."},
    {"size", "Size", kUsualSize, 0, 1000, "m", OnRestart, Logarithmic,
     "Along x, y and z. The shorter sides are rounded to whole cells. At [0, 0, 0] it is fitted round the objects."},
    {"far_field", "Far field", "auto"s, 0, 0, "", OnRestart, Linear,
     "Makes a tunnel that is fitted round walls so wide that they do not block it. Auto does so where the resolution is chosen.",
     {"auto", "on", "off"}, {{"size", {Double3{}}}}},
    {"origin", "Origin", Double3{}, -1e6, 1e6, "m", OnRestart, Linear, "Its lowest corner.", {}, {{"size", {Double3{}}, true}},
     "", false, false, std::pair(-5.0, 5.0)},
    {"dimensions", "Dimensions", Index{3}, 2, 3, "", OnRestart, Linear, "With 2, the x-y plane on a D2Q9 lattice."},
    {"boundary.x", "Ends (x)", "tunnel"s, 0, 0, "", OnRestart, Linear,
     "A tunnel has an inlet at x = 0 and an outlet at zero pressure.", {"tunnel", "wall", "slip", "periodic"}},
    {"boundary.y", "Sides (y)", "open"s, 0, 0, "", OnRestart, Linear,
     "Open faces meet the undisturbed wind, and slip faces have no friction. A lid slides above a wall. A floor, or a "
     "road that rolls with the wind, lies below an open face.", sides},
    {"boundary.z", "Floor and roof (z)", "open"s, 0, 0, "", OnRestart, Linear, "As for the sides.", sides,
     {{"dimensions", {Index{3}}}}},
  }, {flows});
}

void add_observation(Schema& schema, const Condition& flows) {
  schema.add_group("Smoke and averages", {
    {"smoke.nozzles", "Smoke nozzles", Index{0}, 0, 2000, "", OnRestart, Logarithmic, "Each lets out a string of tracers."},
    {"smoke.centre", "Rake's centre", Double3{0.05, 0.5, 0.5}, 0, 1, "", Live, Linear,
     "Of the box that the nozzles stand in, as fractions of the domain."},
    {"smoke.size", "Rake's size", Double3{0, 0.4, 0.2}, 0, 1, "", Live, Linear, "Likewise."},
    {"average", "Average over time", false, 0, 0, "", Live, Linear,
     "Keeps the mean velocity and pressure, and the turbulent energy. A change to the flow starts them again."},
    {"average_from", "Average from", 0.0, 0, 1e30, "s", Live, Linear, "Leaves out the flow before this time.", {},
     {{"average", {true}}}},
  }, {flows});
}

void add_numerics(Schema& schema, const Condition& flows) {
  schema.add_group("Numerics", {
    {"storage", "Storage", "auto"s, 0, 0, "", OnRestart, Linear,
     "Populations or ten moments, in 32 or 16 bits. Fewer bits are faster, and add a little noise. Auto is the fastest with no noise.",
     {"auto", "fp32", "fp16", "moments32", "moments16"}, {flows}},
    {"collision", "Collision", "regularised"s, 0, 0, "", Live, Linear,
     "TRT places walls most accurately in slow flow. Regularised is the most stable in fast flow; moments always use it.",
     {"regularised", "trt", "bgk"}, {flows, {"storage", {"auto"s, "fp32"s, "fp16"s}}}},
    {"turbulence", "Turbulence", "auto"s, 0, 0, "", Live, Linear,
     "Smagorinsky's and Vreman's models stand for eddies smaller than a cell; Vreman's vanishes at walls. The wall model "
     "adds turbulent boundary layers. Auto takes it where the Reynolds number makes them so, and otherwise Smagorinsky's.",
     {"auto", "smagorinsky", "vreman", "wall_model"}, {flows, {"storage", {"auto"s, "moments32"s, "moments16"s}}}},
    {"smagorinsky", "Smagorinsky constant", 0.12, 0, 0.5, "", Live, Linear,
     "Of the model for eddies smaller than a cell. 0 turns it off, as does a flow through inlets that the grid resolves.", {}, {flows}},
    {"lattice_speed", "Lattice speed", 0.0, 0, 0.3, "cells/step", Live, Linear,
     "Of the wind's peak, a moving wall or a free fall by buoyancy, whichever is fastest. At 0 it is chosen: 0.08, or "
     "less in very viscous flow.", {}, {flows}},
    {"field_stride", "Field stride", Index{0}, 0, 16, "cells", OnRestart, Linear,
     "Fields are drawn and written at every so many cells. At 0 that is every cell, unless there are over 2^29."},
  });
}
// clang-format on

}  // namespace

std::shared_ptr<const Schema> schema() {
  const Condition flows{"problem", {"flow"s}};
  auto schema = std::make_shared<Schema>();
  add_porous_parameters(*schema);
  add_flow(*schema, flows);
  add_roles(*schema, flows);
  add_scalar(*schema, flows);
  add_domain(*schema, flows);
  add_observation(*schema, flows);
  add_numerics(*schema, flows);
  return schema;
}

}  // namespace dynascope::fluid
