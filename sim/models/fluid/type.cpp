#include <map>
#include <mutex>

#include "kernels/core/error.h"
#include "sim/formats/volume/volume_reader.h"
#include "sim/models/fluid/fluid.h"
#include "sim/models/fluid/loads.h"
#include "sim/models/fluid/roles.h"
#include "sim/models/fluid/species.h"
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

SimulationType porous_type() {
  SimulationType type = find_simulation("fluid");
  type.metrics = porous_metrics();
  type.finishes = true;
  type.settles = false;
  // There it falls from the inlet to zero.
  type.outputs[1].quantity = {"pressure", "Pressure", "Pa"};
  type.outputs.push_back({Output::Type::VectorField, {"velocity_voxels", "Speed × viscosity / gradient", "voxel²"}});
  type.outputs.push_back({Output::Type::ScalarField, {"pressure_voxels", "Pressure / gradient", "voxel"}});
  return type;
}

SimulationType flow_type(const Settings& settings, bool has_vessels, bool has_openings) {
  SimulationType type = find_simulation("fluid");
  type.metrics = flow_metrics(settings.word("scalar") == "heat", has_openings);
  type.outputs = outputs(has_vessels, has_openings);
  for (const Object& species : settings.objects_in_use("species")) {
    if (type.find_output(species.name) != nullptr || species.name == "heat")
      throw object_error(species.name, "there is already a result of that name. Choose another");
    type.outputs.push_back({Output::Type::ScalarField, {species.name, species.name, "", Quantity::Kind::Magnitude}});
  }
  type.is_flat = settings.integer("dimensions") == 2;
  if (const std::vector<std::string> species = species_names(settings); !species.empty()) {
    type.first_layers = {{"velocity", "slice", {{"visible", false}}},
                         {species[0], "slice", {{"axis", type.is_flat ? "z" : "y"}}}};
  }
  if (!has_openings) return type;
  type.outputs[1].quantity.kind = Quantity::Kind::Magnitude;
  type.first_layers.push_back({"openings", "lines", {{"colour_by", "role"}, {"width", 4.0}}});
  if (!has_vessels) return type;
  // A slice would miss most of a winding duct.
  type.first_layers.insert(
      type.first_layers.end(),
      {{"velocity", "streamlines", {{"count", Index{species_names(settings).empty() ? 600 : 60}}, {"thickness", 0.6}}},
       {"vessels", "lines", {{"visible", false}}},
       {"surface", "triangles", {{"colour_by", "plain"}, {"colour", "#9fc3ee"}, {"opacity", 0.2}, {"edges", 0.0}}}});
  return type;
}

const SimulationType& specialised(const Settings& settings) {
  static const SimulationType porous = porous_type();
  if (is_porous(settings)) return porous;
  const bool has_vessels = !settings.objects_in_use("vessel").empty();
  const bool has_openings = !openings_in(settings).empty();
  const std::tuple key(settings.word("scalar"), species_names(settings), has_vessels, has_openings,
                       settings.integer("dimensions"));
  if (std::get<1>(key).empty() && !has_vessels && !has_openings && settings.integer("dimensions") == 3)
    return find_simulation("fluid");
  static std::mutex mutex;
  static std::map<std::remove_const_t<decltype(key)>, SimulationType> flows;
  const std::lock_guard lock(mutex);
  if (const auto found = flows.find(key); found != flows.end()) return found->second;
  return flows.emplace(key, flow_type(settings, has_vessels, has_openings)).first->second;
}

Changes chosen_grid(const Setup& setup) {
  if (is_porous(setup.settings)) return {{"resolution", Index{resolution_of(setup.settings)}}};
  const Arrangement made = arrange(setup);
  Changes chosen{{"resolution", Index{made.domain.resolution()}}};
  if (made.main_wall() != nullptr && setup.settings.integer("levels") == 0 && may_choose_levels(setup.settings)) {
    const Kinematics kinematics = made.kinematics(made.resolved(setup.settings));
    const auto pose_of = [&](std::size_t i) {
      return compose(kinematics.pose(i), Pose{{}, made.bodies[i].pivot() * -1, {}});
    };
    // One level would also take away that of a rotor's blades.
    if (const int level = level_at_walls(made, pose_of); level > 0 || made.blocks.size() == 1)
      chosen.emplace_back("levels", Index{level + 1});
  }
  if (made.domain.near_field) chosen.emplace_back("far_field", "on");
  return chosen;
}

// A stirred vessel, and the stock body, run until they are stopped.
bool ends_when_settled(const Settings& settings) {
  const bool has_walls = !std::ranges::all_of(settings.objects_in_use("wall"), &Object::is_stock);
  return !openings_in(settings).empty() || (has_walls && settings.objects_in_use("vessel").empty());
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
    type.metrics = porous_metrics(false);
    type.time_unit = "steps";
    type.length_unit = "voxels";
    return type;
  }();
  return in_voxels;
}

std::vector<Output> outputs(bool with_vessels, bool with_openings) {
  using enum Output::Type;
  using enum Quantity::Kind;
  std::vector<Output> all = {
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
      {.type = Surface, .quantity = {"blocks", "Outlines of refined blocks"}, .is_written = false},
      {Surface, {"smoke", "Smoke"}, {{"speed", "Speed", "m/s"}, {"age", "Age", "s"}}}};
  if (with_vessels) {
    all.push_back({.type = Mesh, .quantity = {"walls", "Walls alone"}, .is_written = false});
    all.push_back({.type = Surface, .quantity = {"vessels", "Outlines of vessels"}, .is_written = false});
  }
  if (with_openings) {
    all.push_back({.type = Surface,
                   .quantity = {"openings", "Inlets, outlets and leaks"},
                   .attributes = {{"role", "Role", "", Colour}},
                   .is_written = false});
  }
  return all;
}

SimulationType simulation_type() {
  static const SimulationFactory factory{
      .size_key = "resolution",
      .bytes_needed =
          [](const Settings& settings) {
            return (is_porous(settings) ? porous_bytes_needed : flow_bytes_needed)(settings);
          },
      .create = create,
      .prevents_split = [](const Settings& settings) { return is_porous(settings) ? "problem = porous" : nullptr; },
      .checks_own_size = [](const Settings& settings) { return !is_porous(settings); },
      .chosen_grid = chosen_grid};
  return {
      .name = "fluid",
      .time_unit = "s",
      .length_unit = "m",
      .schema = schema(),
      .metrics = flow_metrics(false, false),
      .outputs = outputs(),
      .guide = guide(),
      .input = {.kinds = inputs(),
                .reading_keys = {"voxel_size", "threshold", "pore_label", "channel", "frame", "scan_axes"},
                .replaced_key = "body.shape",
                .adopt = adopt_input},
      .added_keys = {.reading = {{"scan_axes", std::string("stored")}, {"channel", Index{1}}, {"frame", Index{1}}},
                     .physics = {{"smooth_start", false},
                                 {"turbulence", std::string("smagorinsky")},
                                 {"wind_heading", 0.0},
                                 {"wind_climb", 0.0},
                                 {"inlet_turbulence", 0.0},
                                 {"eddy_size", 0.0},
                                 {"heat.capacity", 1005.0},
                                 {"far_field", std::string("auto")},
                                 {"levels", Index{1}},
                                 {"origin", Double3{}},
                                 {"flow_axis", std::string("x")},
                                 {"diffusion", false}}},
      .brush = {{"obstacle", "scalar"},
                "1 draws an obstacle, and 0 erases what was drawn. The scalar is heat, dye or else the first species, "
                "from 0 to 1."},
      .settles = true,
      .ends_when_settled = ends_when_settled,
      .factory = &factory,
      .specialised = specialised,
      .needs_restart =
          [](const Settings& before, const Settings& after) {
            return moves_openings(before, after) || storage_of(before) != storage_of(after);
          },
  };
}

}  // namespace dynascope::fluid
