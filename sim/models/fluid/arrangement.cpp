#include "sim/models/fluid/arrangement.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "kernels/core/extent.h"
#include "sim/base/units.h"
#include "sim/models/fluid/domain_fit.h"
#include "sim/models/fluid/roles.h"
#include "sim/scene/shapes.h"
#include "sim/scene/stock_bodies.h"

namespace dynascope::fluid {
namespace {

constexpr std::size_t kMaxObjectsWithFineSpheres = 200;

Mesh in_own_proportions(const std::string& shape) {
  const Mesh mesh = stock_body(shape);
  return mesh.triangles.empty() ? make_shape(shape, {1, 1, 1}) : mesh;
}

struct StockMesh {
  Mesh mesh;
  MeshSource source;
};

StockMesh stock_mesh_of(const Setup& setup) {
  const Settings& settings = setup.settings;
  const auto own_file = setup.files.find(kStockBody);
  const Input* file = setup.input ? &*setup.input : own_file != setup.files.end() ? &own_file->second : nullptr;
  const std::string& shape = settings.word("body.shape");
  MeshSource source{file != nullptr};
  Mesh mesh;
  if (file != nullptr) {
    const std::shared_ptr<const Assembly> assembly = file->assembly();
    mesh = assembly->mesh_of(settings.word("body.part"));
    if (const std::string& unit = settings.word("body.unit"); unit != "none")
      source.metres = unit == "auto" ? assembly->metres.value_or(1) : unit == "in" ? 0.0254 : unit_ratio(unit, "m");
  } else if (const Double3 size = settings.vector("body.size"); size == Double3{}) {
    mesh = in_own_proportions(shape);
  } else {
    mesh = make_shape(shape, size, outlet_of(settings, kStockBody));
    source.metres = 1;
    if (shape != "none" && !(mesh.area() > 0)) throw object_error(kStockBody, "its size leaves it no area");
  }
  return {std::move(mesh), source};
}

// Of 960 triangles, and with the volume of the true sphere or ellipsoid.
Mesh coarse_sphere(Double3 size) {
  using std::numbers::pi;
  constexpr int kRings = 16;
  constexpr double kStep = pi / kRings;
  const double volume = 2 * kRings * std::sin(kStep) * (1 + std::cos(kStep)) / 3;
  const double radius = std::cbrt(4 * pi / 3 / volume) / 2;
  Mesh mesh;
  mesh.add_surface(kRings, 2 * kRings, [&](double u, double v) {
    const double ring = u == 1 ? 0 : std::sin(pi * u);
    const double angle = v == 1 ? 0 : 2 * pi * v;
    return Double3{size.x * ring * std::cos(angle), size.y * ring * std::sin(angle), size.z * std::cos(pi * u)} *
           radius;
  });
  mesh.weld();
  return mesh;
}

Mesh own_mesh(ObjectMeshes& meshes, const Setup& setup, const Object& object) {
  const Settings& settings = setup.settings;
  const bool is_wall = object.role->name == "wall";
  const Value& size = settings[object.key("size")];
  const std::string shape = is_wall && !setup.files.contains(object.name) ? settings.word(object.key("shape")) : "none";
  const double scale = settings.number(object.key("scale"));
  Mesh mesh;
  if (shape != "none" && (size == Value(Double3{}) || (settings.number(object.key("length")) > 0 &&
                                                       size == settings.schema()[object.key("size")].initial))) {
    mesh = in_own_proportions(shape);
    const Box box = stock_bounds(shape, mesh);
    for (Double3& p : mesh.vertices) p = (p - box.centre()) * (scale / box.size().x);
  } else if (shape == "sphere" && settings.schema().objects().size() > kMaxObjectsWithFineSpheres) {
    mesh = coarse_sphere(std::get<Double3>(size) * scale);
  } else {
    mesh = meshes(object);
  }
  if (!(mesh.area() > 0)) throw object_error(object.name, "its mesh has no area");
  if (is_wall) turn_and_scale(mesh, settings, object);
  return mesh;
}

// The flood fill would find no cell outside it.
void check_leaves_room(const Body& wall, const Pose& pose, const Domain& domain) {
  for (int corner = 0; corner < 8; ++corner) {
    const Double3 p = pose.to_local(domain.bounds().corner(corner)) + wall.pivot();
    const Double3 margin = lower_corner(p - wall.bounds().low, wall.bounds().high - p);
    if (std::min({margin.x, margin.y, margin.z}) <= 0) return;
  }
  throw object_error(wall.object().name,
                     "it surrounds the whole domain. Check its unit and its size, or make it a vessel");
}

void check_reaches_domain(const Body& body, const Pose& pose, const Domain& domain) {
  Extent extent;
  for (int corner = 0; corner < 8; ++corner) {
    const Double3 p = pose.to_world(body.bounds().corner(corner) - body.pivot());
    extent.merge({p, p});
  }
  const Box box = domain.bounds();
  for (int axis = 0; axis < 3; ++axis) {
    if (extent.low[axis] <= box.high[axis] && extent.high[axis] >= box.low[axis]) continue;
    throw object_error(
        body.object().name,
        fmt::format(
            "it lies outside the domain: along {} it reaches from {:.4g} to {:.4g} m, and the domain from {:.4g} "
            "to {:.4g} m. Check its unit and `at`, or the domain's size and origin",
            "xyz"[axis], extent.low[axis], extent.high[axis], box.low[axis], box.high[axis]));
  }
}

void check_wind_passes(const Settings& settings, const Domain& domain) {
  const Double3 wind = wind_axes(settings)[0];
  for (int axis = 0; axis < domain.grid.dimensions && wind.x != 1; ++axis) {
    if (wind[axis] == 0 || domain.grid.faces.periodic(axis) || domain.grid.faces.low[axis] == Boundary::Open) continue;
    throw InputError(
        fmt::format("the wind blows through the faces of boundary.{}, which are closed. Open them, or change "
                    "wind_heading and wind_climb",
                    "xyz"[axis]));
  }
}

void add_bodies(Arrangement& made, const Settings& settings, std::optional<StockMesh> stock,
                const std::vector<Object>& objects, std::vector<Mesh> meshes) {
  bool has_wall = stock && !stock->mesh.triangles.empty();
  if (has_wall) made.bodies.emplace_back(std::move(stock->mesh), settings, made.domain, stock->source);
  const bool lacks_stock_mesh = stock && !has_wall;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (lacks_stock_mesh && settings.word(objects[i].key("parent")) == kStockBody)
      throw object_error(objects[i].name, "its parent, body, has no geometry. Give that a file or a shape");
    Body& body = made.bodies.emplace_back(objects[i], std::move(meshes[i]), settings, made.domain);
    if (!body.is_vessel() && !std::exchange(has_wall, true)) body.measure_areas();
  }
}

}  // namespace

const Body* Arrangement::main_wall() const {
  const auto found = std::ranges::find(bodies, false, &Body::is_vessel);
  return found == bodies.end() ? nullptr : &*found;
}

Settings Arrangement::resolved(const Settings& settings) const {
  Settings result = with_pitch_in_plane(settings);
  for (const Body& body : bodies) {
    const Object& object = body.object();
    if (body.is_placed_by_domain(settings))
      result.set(object.key("at"), body.placement(settings).pose().to_world(body.pivot()));
    if (object.is_stock && domain.is_2d()) result.set(object.key("axis"), "z");
  }
  return result;
}

Kinematics Arrangement::kinematics(const Settings& resolved) const {
  std::vector<Object> objects;
  objects.reserve(bodies.size());
  for (const Body& body : bodies) objects.push_back(body.object());
  Kinematics made(resolved, objects);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    check_reaches_domain(bodies[i], made.pose(i), domain);
    if (!bodies[i].is_vessel()) check_leaves_room(bodies[i], made.pose(i), domain);
  }
  return made;
}

Arrangement arrange(const Setup& setup) {
  const Settings& settings = setup.settings;
  std::vector<Object> objects = settings.objects_in_use();
  const bool has_stock = std::erase_if(objects, [](const Object& object) { return object.is_stock; }) > 0;
  std::erase_if(objects, [](const Object& object) { return !is_solid(object); });
  if (setup.input && !has_stock)
    throw InputError(
        "the input is the file of the stock wall, body, which this scene has removed. Give it as NAME.file");
  ObjectMeshes maker(settings, setup.files);
  std::vector<Mesh> meshes;
  meshes.reserve(objects.size());
  for (const Object& object : objects) meshes.push_back(own_mesh(maker, setup, object));
  OpeningPlan openings = place_openings(setup, objects, meshes);

  std::optional<StockMesh> stock;
  if (has_stock) stock = stock_mesh_of(setup);

  // Edits leave the domain and its blocks as they were.
  auto first = setup.rebuild != nullptr ? std::make_unique<const Arrangement>(arrange(setup.first())) : nullptr;
  const Settings& at_start = setup.first_settings;
  int resolution = resolution_of(at_start);
  if (!first && chooses_grid_for_walls(at_start)) {
    Arrangement trial{domain_for(at_start, objects, meshes, openings,
                                 at_start.integer("dimensions") == 2 ? 2 * resolution : resolution)};
    std::vector<Mesh> copies(meshes.size());
    std::ranges::transform(meshes, copies.begin(), &Mesh::clone);
    add_bodies(trial, settings, stock, objects, std::move(copies));
    resolution = resolution_for_walls(at_start, trial);
  }
  Arrangement made{first ? first->root : domain_for(at_start, objects, meshes, openings, resolution)};
  check_wind_passes(at_start, made.domain);
  made.openings = std::move(openings);
  made.openings.fit_faces(made.domain);
  made.openings.find_leaks(made.domain);
  add_bodies(made, settings, std::move(stock), objects, std::move(meshes));
  made.blocks = first ? first->blocks : plan_blocks(at_start, made);
  made.domain = first ? first->domain : made.domain.with_levels(made.blocks.back().level + 1);
  if (!first) made.domain.storage = storage_for(at_start, made);
  if (made.domain.levels > 1) {
    for (Body& body : made.bodies) body.refine(made.domain);
  }
  made.first = std::move(first);
  return made;
}

}  // namespace dynascope::fluid
