#include "sim/models/reaction/regions.h"

#include <fmt/format.h>

#include "sim/base/mesh_cells.h"
#include "sim/engine/kinematics.h"
#include "sim/scene/layers.h"

namespace dynascope::reaction {
namespace {

std::vector<std::string> parameter_names(const Model& model) {
  std::vector<std::string> names(model.parameters.size());
  std::ranges::transform(model.parameters, names.begin(), &NamedParameter::name);
  return names;
}

std::vector<OwnValue> own_values(const Settings& settings, const std::vector<std::string>& names) {
  std::vector<OwnValue> values;
  int label = kFirstRegionLabel;
  for (const Object& region : settings.objects_in_use("region")) {
    for (int i = 0; i < std::ssize(names); ++i) {
      const std::string flag = region.key("own_" + names[i]);
      if (settings.schema().has(flag) && settings.flag(flag))
        values.push_back({label, i, settings.number(region.key(names[i]))});
    }
    if (values.size() > kMaxOwnValues)
      throw object_error(region.name, fmt::format("the regions have more values of their own than the limit of {}. Put "
                                                  "the parts that are alike in one file",
                                                  kMaxOwnValues));
    ++label;
  }
  return values;
}

// The indices of the cells that a placed mesh encloses. A 2D domain lies in the plane z = 0, and a 1D one along x.
std::vector<Index> cells_within(const Mesh& mesh, const Domain& domain) {
  const GridShape& grid = domain.shape;
  const Box box = mesh.bounds();
  if (const Double3 across = box.size() * (1 / grid.spacing);
      std::max({across.x, across.y, across.z}) > MeshCells::kMaxCells - 4)
    throw InputError(
        fmt::format("it is more than the limit of {} cells across. Lower the resolution", MeshCells::kMaxCells - 4));
  Int3 corner;
  Int3 cells;
  for (int axis = 0; axis < 3; ++axis) {
    const auto within = [&](double place) { return static_cast<int>(std::clamp<double>(place, 0, grid.points[axis])); };
    corner[axis] = within(std::floor(grid.place_of(box.low)[axis]));
    cells[axis] = within(std::ceil(grid.place_of(box.high)[axis]) + 1) - corner[axis];
    if (cells[axis] > 0) continue;
    throw InputError(
        fmt::format("it lies outside the domain: along {} it reaches from {:.4g} to {:.4g}, and the domain from 0 to "
                    "{:.4g}. Change its `at`, or size",
                    "xyz"[axis], box.low[axis], box.high[axis], domain.size[axis]));
  }
  const MeshCells voxelised(shape_of(mesh, box.centre(), 1 / grid.spacing), cells,
                            grid.place_of(box.centre()) - corner.as<double>());
  std::vector<Index> found;
  for (Index i = 0; i < cell_count(cells); ++i) {
    if (voxelised.voxels().encloses(cell_at(cells, i)))
      found.push_back(cell_index(grid.points, corner + cell_at(cells, i)));
  }
  if (found.empty())
    throw InputError("it encloses no cell. Close any holes in it, enlarge it, or raise the resolution");
  return found;
}

}  // namespace

void add_roles(Schema& schema, const Model& model) {
  std::vector<Parameter> placed = joined({geometry_parameters("", 50), placement_parameters("")});
  for (Parameter& parameter : placed) parameter.applies = Applies::OnRestart;
  schema.add_role({"domain", "Shapes the domain: it is what these enclose, less those that keep their outside.",
                   joined({placed,
                           {{.key = "keeps",
                             .label = "Keeps",
                             .initial = std::string("inside"),
                             .help = "Outside makes it a hole.",
                             .choices = {"inside", "outside"}}}})});
  std::vector<Parameter> own = rebuilding(placed);
  const auto add_value = [&](const std::string& name, double initial, Applies applies, const std::string& label,
                             const std::string& help) {
    const std::string flag = "own_" + name;
    if (name == "role" || name == "hash" ||
        std::ranges::any_of(own, [&](const Parameter& each) { return each.key == name || each.key == flag; }))
      return;
    own.push_back({.key = name,
                   .label = label,
                   .initial = initial,
                   .low = -kAnyValue,
                   .high = kAnyValue,
                   .applies = applies,
                   .help = help,
                   .turns_on = flag});
    own.push_back({.key = flag,
                   .label = "Uses its " + label,
                   .initial = false,
                   .applies = applies,
                   .help = "Setting " + name + " turns this on."});
  };
  for (const NamedParameter& named : model.parameters)
    add_value(named.name, named.value, Applies::Live, named.name, "This parameter's value in the region.");
  for (const std::string& name : model.species)
    add_value(name, 0, Applies::OnRestart, name + "(0)", "This species' initial value in the region.");
  schema.add_role(
      {.name = "region",
       .help =
           "A part of the domain with its own parameters and initial values. Where regions overlap, the last counts.",
       .parameters = own,
       .is_live = true});
}

void mark_objects(const Setup& setup, const Domain& domain, std::vector<double>& mask) {
  const Settings& settings = setup.settings;
  const std::vector<Object> objects = settings.objects_in_use();
  if (objects.empty()) return;
  const Kinematics kinematics(settings, objects);
  ObjectMeshes mesh_of(settings, setup.files);
  const auto kind_of = [&](const Object& object) {
    return object.role->name == "domain" ? settings.word(object.key("keeps")) : "region";
  };
  const auto for_each_of = [&](const std::string& kind, const auto& work) {
    for (std::size_t i = 0; i < objects.size(); ++i) {
      if (kind_of(objects[i]) != kind) continue;
      Mesh mesh = mesh_of(objects[i]);
      const Pose pose = kinematics.pose(i);
      for (Double3& p : mesh.vertices) p = pose.to_world(p);
      try {
        work(cells_within(mesh, domain));
      } catch (const InputError& error) {
        throw object_error(objects[i].name, error.what());
      }
    }
  };
  if (mask.empty()) mask.assign(domain.grid.count(), std::ranges::count(objects, "inside", kind_of) > 0 ? 0 : 1);
  for_each_of("inside", [&](const std::vector<Index>& cells) {
    for (const Index cell : cells) mask[cell] = 1;
  });
  for_each_of("outside", [&](const std::vector<Index>& cells) {
    for (const Index cell : cells) mask[cell] = 0;
  });
  if (std::ranges::count(mask, 1) == 0)
    throw InputError("the holes leave no cell of the domain. Make them smaller, or set keeps = inside");
  int label = kFirstRegionLabel;
  for_each_of("region", [&](std::vector<Index> cells) {
    std::erase_if(cells, [&](Index cell) { return mask[cell] == 0; });
    if (cells.empty()) throw InputError("it lies outside the domain's shape. Change its `at`");
    for (const Index cell : cells) mask[cell] = label;
    ++label;
  });
}

std::vector<OwnValue> own_parameters(const Settings& settings, const Model& model) {
  return own_values(settings, parameter_names(model));
}

std::vector<OwnValue> own_starts(const Settings& settings, const Model& model) {
  return own_values(settings, model.species);
}

}  // namespace dynascope::reaction
