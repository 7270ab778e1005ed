#include "sim/fluid/fluid.h"

namespace dynascope::fluid {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
std::shared_ptr<const Schema> schema() {
  const std::vector<std::string> sides = {"open", "wall", "periodic", "lid", "floor", "road"};
  const std::vector<std::string> axes = {"-x", "+x", "-y", "+y", "-z", "+z"};
  auto schema = std::make_shared<Schema>();
  schema->add_group("Flow", {
    {"speed", "Speed", 10.0, 0.001, 100, "m/s", Live, Logarithmic,
     "Of the wind at the inlet, and of a lid or a road, along +x. It also sets the time step."},
    {"reynolds", "Reynolds number", 0.0, 0, 1e6, "", Live, Logarithmic,
     "Above 0, it sets the viscosity, from the speed and the body's length (with no body, the domain's y size)."},
    {"viscosity", "Viscosity", 1.5e-5, 1e-7, 1, "m²/s", Live, Logarithmic,
     "Kinematic. Air has 1.5e-5 and water 1e-6.", {}, {{"reynolds", {0.0}}}},
    {"density", "Density", 1.204, 0.01, 20000, "kg/m³", Live, Logarithmic, "It scales pressures and forces."},
    {"acceleration", "Body force", 0.0, -100, 100, "m/s²", Live, Linear,
     "Per unit mass, along x. It drives the flow through a periodic duct."},
    {"start", "Start from", "wind"s, 0, 0, "", OnRestart, Linear,
     "A uniform wind, still fluid, or the Taylor-Green vortex.", {"wind", "rest", "vortex"}},
  });
  schema->add_group("Body", {
    {"body.shape", "Shape", "none"s, 0, 0, "", OnRestart, Linear, "A stock body. An input mesh takes its place.",
     {"none", "aircraft", "car", "sphere", "cube", "cylinder"}},
    {"body.pitch", "Pitch", 0.0, -90, 90, "°", Live, Linear, "Nose up, about y."},
    {"body.yaw", "Yaw", 0.0, -180, 180, "°", Live, Linear, "About z, from +x towards +y."},
    {"body.position", "Position", Double3{0.3, 0.5, 0.5}, 0, 1, "", Live, Linear,
     "Of its centre, as fractions of the domain. The body is kept inside, so z = 0 stands it on the floor."},
    {"body.length", "Length", 0.0, 0, 1000, "m", OnRestart, Logarithmic,
     "From nose to tail (of a flat plate, its largest size). At 0 the body is fitted to the tunnel."},
    {"body.forward", "Nose points to", "-x"s, 0, 0, "", OnRestart, Linear,
     "The direction in the mesh's own axes that is turned into the wind.", axes},
    {"body.up", "Top points to", "+z"s, 0, 0, "", OnRestart, Linear,
     "The direction in the mesh's own axes that is turned up. If it lies along the nose, +z or else +x is taken.", axes},
    {"body.reference_area", "Reference area", 0.0, 0, 1000, "m²", Live, Logarithmic,
     "For the drag and lift coefficients. At 0 it is the frontal area before pitch and yaw, or a flat sheet's own area."},
  });
  schema->add_group("Domain", {
    {"resolution", "Resolution", Index{96}, 4, 2048, "cells", OnRestart, Logarithmic,
     "Along the domain's longest side. Cells are cubes."},
    {"size", "Size", Double3{3, 1.5, 1.5}, 0.001, 1000, "m", OnRestart, Logarithmic,
     "Along x, y and z. The shorter sides are rounded to whole cells."},
    {"dimensions", "Dimensions", Index{3}, 2, 3, "", OnRestart, Linear, "With 2, one layer of cells in the x-y plane."},
    {"boundary.x", "Ends (x)", "tunnel"s, 0, 0, "", OnRestart, Linear,
     "A tunnel has an inlet at x = 0 and an outlet at zero pressure.", {"tunnel", "wall", "periodic"}},
    {"boundary.y", "Sides (y)", "open"s, 0, 0, "", OnRestart, Linear,
     "Open faces meet the undisturbed wind. A lid slides above a wall. A floor, or a road that rolls with the wind, "
     "lies below an open face.", sides},
    {"boundary.z", "Floor and roof (z)", "open"s, 0, 0, "", OnRestart, Linear, "As for the sides.", sides,
     {{"dimensions", {Index{3}}}}},
  });
  schema->add_group("Numerics", {
    {"collision", "Collision", "regularised"s, 0, 0, "", Live, Linear,
     "TRT places walls most accurately in slow flow. Regularised is the most stable in fast flow.",
     {"regularised", "trt", "bgk"}},
    {"smagorinsky", "Smagorinsky constant", 0.12, 0, 0.5, "", Live, Linear,
     "Of the model for eddies smaller than a cell. 0 turns it off."},
    {"lattice_speed", "Lattice speed", 0.0, 0, 0.3, "cells/step", Live, Linear,
     "How far the wind moves in a step. At 0 it is chosen: 0.08, or less in very viscous flow."},
  });
  return schema;
}
// clang-format on

}  // namespace dynascope::fluid
