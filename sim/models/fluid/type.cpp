#include "kernels/core/error.h"
#include "sim/formats/volume/volume_reader.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/loads.h"
#include "sim/models/fluid/roles.h"
#include "sim/scene/registry.h"

namespace dynascope::fluid {
namespace {

bool is_porous(const Settings& settings) { return settings.word("problem") == "porous"; }

bool is_scan(const Path& path) {
  return std::ranges::count(volume_extensions(), extension_of(path)) > 0 ||
         std::ranges::count(mesh_extensions(), extension_of(path)) == 0;
}

// A scan needs a porous problem, and a mesh a tunnel.
void adopt_input(Scene& scene) {
  if (is_scan(scene.input->path) == is_porous(scene.parameters)) return;
  // A scene file that is being read has no view yet, and its own parameters follow.
  if (scene.view.layers.empty()) return scene.parameters.set("problem", "porous");
  Scene suited = load_preset(is_porous(scene.parameters) ? "fluid/wind-tunnel" : "fluid/porous");
  suited.input = scene.input;
  scene = std::move(suited);
}

std::unique_ptr<Simulation> create(Executor& executor, const Setup& setup) {
  const bool porous = is_porous(setup.settings);
  if (setup.input && is_scan(setup.input->path) != porous) {
    throw InputError(setup.input->path.filename().string() +
                     (porous ? " is a mesh, which needs problem = flow" : " is a scan, which needs problem = porous"));
  }
  return (porous ? make_porous : make_flow)(executor, setup);
}

const SimulationType& specialised(const Settings& settings) {
  const auto variant = [](std::vector<Quantity> metrics, bool porous) {
    SimulationType type = find_simulation("fluid");
    type.metrics = std::move(metrics);
    type.finishes = porous;
    if (!porous) return type;
    // There it falls from the inlet to zero.
    type.outputs[1].quantity = {"pressure", "Pressure", "Pa"};
    type.outputs.push_back({Output::Type::VectorField, {"velocity_voxels", "Speed × viscosity / gradient", "voxel²"}});
    type.outputs.push_back({Output::Type::ScalarField, {"pressure_voxels", "Pressure / gradient", "voxel"}});
    return type;
  };
  const auto with_vessels = [](SimulationType type) {
    type.outputs = outputs(true);
    return type;
  };
  static const SimulationType porous = variant(porous_metrics(), true);
  static const SimulationType heated = variant(flow_metrics(true), false);
  static const SimulationType enclosed = with_vessels(find_simulation("fluid"));
  static const SimulationType heated_and_enclosed = with_vessels(heated);
  if (is_porous(settings)) return porous;
  const bool has_heat = settings.word("scalar") == "heat";
  if (!settings.objects_in_use("vessel").empty()) return has_heat ? heated_and_enclosed : enclosed;
  return has_heat ? heated : find_simulation("fluid");
}

std::vector<InputKind> inputs() {
  std::vector<InputKind> kinds;
  for (const std::string& extension : mesh_extensions()) {
    if (!is_scan("mesh" + extension)) kinds.push_back({extension, "fluid/wind-tunnel"});
  }
  for (const std::string& extension : volume_extensions()) kinds.push_back({extension, "fluid/porous", may_be_volume});
  return kinds;
}

}  // namespace

const SimulationType& porous_type_in_voxels(const Settings& settings) {
  static const SimulationType in_voxels = [&] {
    SimulationType type = specialised(settings);
    type.time_unit = "steps";
    type.length_unit = "voxels";
    return type;
  }();
  return in_voxels;
}

const std::vector<Output>& outputs(bool with_vessels) {
  using enum Output::Type;
  using enum Quantity::Kind;
  static const std::vector<Output> all = {
      {VectorField, {"velocity", "Speed", "m/s", Magnitude}},
      {ScalarField, {"pressure", "Pressure", "Pa", Signed, true}},
      {VectorField, {"vorticity", "Vorticity", "1/s", Magnitude, true}},
      {ScalarField, {"q_criterion", "Q-criterion", "1/s²", Signed, true}},
      {ScalarField, {"vorticity_z", "Vorticity", "1/s", Signed, true}},
      {ScalarField, {"temperature", "Temperature", "K", Magnitude}},
      {ScalarField, {"dye", "Dye", "", Magnitude}},
      {VectorField, {"average_velocity", "Average speed", "m/s", Magnitude}},
      {ScalarField, {"average_pressure", "Average pressure", "Pa", Signed, true}},
      {ScalarField, {"turbulent_energy", "Turbulent kinetic energy", "m²/s²", Magnitude, true}},
      {ScalarField, {"solid", "Solid cells", "", Magnitude}},
      {ScalarField, {"drawn", "Drawn obstacles", "", Category}},
      {Mesh, {"body", "Body"}},
      {Surface,
       {"surface", "Body's surface"},
       {{"wall_pressure", "Pressure on the body", "Pa", Signed, true},
        {"pressure_coefficient", "Pressure coefficient", "", Signed, true},
        {"y_plus", "y+ of one cell", "", Magnitude, true}}},
      {Surface, {"loads", "Loads on each body"}, load_attributes()},
      {Surface, {"smoke", "Smoke"}, {{"speed", "Speed", "m/s"}, {"age", "Age", "s"}}}};
  static const std::vector<Output> enclosed = [] {
    std::vector<Output> more = all;
    more.push_back({.type = Mesh, .quantity = {"walls", "Walls alone"}, .is_written = false});
    more.push_back({.type = Surface, .quantity = {"vessels", "Outlines of vessels"}, .is_written = false});
    return more;
  }();
  return with_vessels ? enclosed : all;
}

SimulationType simulation_type() {
  static const SimulationFactory factory{
      .size_key = "resolution",
      .bytes_needed =
          [](const Settings& settings) {
            return (is_porous(settings) ? porous_bytes_needed : flow_bytes_needed)(settings);
          },
      .create = create,
      .prevents_split = [](const Settings& settings) { return is_porous(settings) ? "problem = porous" : nullptr; }};
  return {
      .name = "fluid",
      .time_unit = "s",
      .length_unit = "m",
      .schema = schema(),
      .metrics = flow_metrics(false),
      .outputs = outputs(),
      .input = {.kinds = inputs(),
                .reading_keys = {"voxel_size", "threshold", "pore_label", "channel", "frame", "scan_axes"},
                .replaced_key = "body.shape",
                .adopt = adopt_input},
      .added_keys = {.reading = {{"scan_axes", std::string("stored")}, {"channel", Index{1}}, {"frame", Index{1}}},
                     .physics = {{"smooth_start", false}, {"origin", Double3{}}}},
      .brush = {{"obstacle", "scalar"},
                "1 draws an obstacle, and 0 erases what was drawn. The scalar is heat or dye, from 0 to 1."},
      .factory = &factory,
      .specialised = specialised,
  };
}

}  // namespace dynascope::fluid
