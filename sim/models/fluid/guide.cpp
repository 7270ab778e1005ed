// What the fluid offers a newcomer.
#include "sim/formats/volume/volume_reader.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/pore_sample.h"
#include "sim/scene/scene.h"

namespace dynascope::fluid {

namespace {

void plot_first_wall(Scene& scene, const Box& /*tank*/) {
  const std::vector<Object> walls = scene.parameters.objects_in_use("wall");
  if (!walls.empty()) scene.view.plotted = {walls[0].name + "_torque", walls[0].name + "_power"};
}

}  // namespace

Guide guide() {
  const std::vector<std::string>& meshes = mesh_extensions();
  return {
      .subject = "Fluid flow",
      .main_keys = {{"", {"viscosity", "density", "scalar", "resolution", "flow_axis", "voxel_size"}},
                    {"wall", {"shape", "size", "at", "yaw", "pitch", "rpm", "axis", "temperature"}},
                    {"vessel", {"file", "unit", "shape", "size", "temperature"}},
                    {"inlet", {"flow_rate", "speed", "pressure", "given", "temperature"}},
                    {"outlet", {"flow_rate", "speed", "pressure", "given"}},
                    {"porous", {"permeability", "inertial_loss", "shape", "size", "at"}}},
      .zones = {"porous", "refine"},
      .solids = {"wall", "vessel"},
      .purposes = {
          {.label = "Flow through it",
           .help = "A pipe, a duct or a valve. Click its openings, and get the pressure drop.",
           .holds = Purpose::Holds::Mesh,
           .extensions = meshes,
           .roles = {"vessel", "wall"},
           .scene = R"(simulation = "fluid"
                       description = "Water flows through your part, until the pressure drop is steady."
                       view = {outline = false, pause_at_end = true, zoom = 1.2}
                       objects = {body.role = "none", inlet.role = "inlet", outlet.role = "outlet"})"},
          {.label = "Wind round it, for its drag and lift",
           .help = "At its real size, on a grid that gives the loads. That takes minutes on a GPU, and hours on a CPU.",
           .holds = Purpose::Holds::Mesh,
           .extensions = meshes,
           .roles = {"wall"},
           .scene = R"(simulation = "fluid"
                       description = "Air blows along +x, until the means of the loads are steady."
                       view = {outline = false, pause_at_end = true}
                       objects.body.role = "none")"},
          {.label = "Wind round it, for a quick picture",
           .help = "In a small wind tunnel that runs live.",
           .holds = Purpose::Holds::Mesh,
           .extensions = meshes,
           .preset = "fluid/wind-tunnel",
           .keys = {"body.forward", "body.up"}},
          {.label = "Stir the fluid in it",
           .help = "A closed tank and what turns in it. Give that part a rotation, and get its torque and power.",
           .holds = Purpose::Holds::Mesh,
           .extensions = meshes,
           .roles = {"vessel", "wall"},
           .splits_pieces = true,
           .scene = R"(simulation = "fluid"
                       description = "Select a part, and give it a rotation."
                       view.outline = false
                       objects.body.role = "none")",
           .complete = plot_first_wall},
          {.label = "The permeability of this sample",
           .help = "Slow flow through the pores of a scan.",
           .holds = Purpose::Holds::Scan,
           .extensions = volume_extensions(),
           .suits = may_be_volume,
           .preset = "fluid/porous",
           .keys = {"channel", "frame", "threshold", "pore_label", "voxel_size", "flow_axis"},
           .slice_of = pore_slice}}};
}

}  // namespace dynascope::fluid
