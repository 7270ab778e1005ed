#include "sim/models/granular/containers.h"

#include <fmt/format.h>

#include <map>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/scene/container_shapes.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;

Double3 axis_of(const Settings& settings, int usual) {
  return unit_step(settings.word("axis") == "auto" ? usual : settings.word("axis")[0] - 'x').as<double>();
}

Box centred(double width, double depth, double bottom, double top) {
  return {{-width / 2, -depth / 2, bottom}, {width / 2, depth / 2, top}};
}

// The heights at which a vertical line meets a mesh, from the top down.
std::vector<double> heights_at(const Mesh& mesh, Double3 position) {
  std::vector<double> heights;
  for (const auto& [i, j, k] : mesh.triangles) {
    const auto [a, b, c] =
        std::array{mesh.vertices[i] - position, mesh.vertices[j] - position, mesh.vertices[k] - position};
    const Double3 areas{cross(b, c).z, cross(c, a).z, cross(a, b).z};
    const Double3 weights = areas * (1 / (areas.x + areas.y + areas.z));
    if (std::min({weights.x, weights.y, weights.z}) > 0) heights.push_back(position.z + dot(weights, {a.z, b.z, c.z}));
  }
  std::ranges::sort(heights, std::greater());
  return heights;
}

// A closed vessel fills from its bottom. If the inlet found no lid to go under, it goes under the highest part.
void enter_vessel(Container& container, bool moves_inlet) {
  const Double3 min_size = Double3{1, 1, 1} * container.inlet.box.size().z;
  const auto with_room_for_grains = [&](const Box& box) {
    const Double3 half = upper_corner(box.size(), min_size) * 0.5;
    return Box{box.centre() - half, box.centre() + half};
  };
  const Box inside = container.interior.bounds();
  container.start = {with_room_for_grains(inside)};
  if (!moves_inlet) return;
  const double bottom = std::max(inside.high.z - 1.5 * min_size.z, inside.low.z);
  container.inlet = {with_room_for_grains(container.interior.bounds(bottom))};
  container.inlet.box.low.z = bottom;
  container.inlet.box.high.z = bottom + min_size.z;
}

ContainerShape shape_of(const Settings& settings) {
  const auto applies = [&](const char* key) { return settings.is_active(settings.schema()[key]); };
  const std::string& kind = settings.word("container");
  const std::string periodic = applies("periodic") ? settings.word("periodic") : "none";
  return {kind,
          settings.number("width"),
          settings.number(applies("depth") ? "depth" : "width"),
          settings.number("height"),
          settings.number("outlet"),
          settings.number("wall_angle"),
          {periodic == "xy" && kind == "box" ? 1 : 0, periodic != "none" ? 1 : 0, 0}};
}

// Sets the domain, the volume, and where grains start and go in.
void lay_out(Container& container, const ContainerShape& shape, bool is_round) {
  const auto& [kind, width, depth, height, outlet, wall_angle, is_periodic] = shape;
  const double r = width / 2;
  container.domain = centred(width, depth, 0, height);
  container.start = {container.domain, is_round ? 2 : -1};
  container.inlet = {centred(width, depth, 0.85 * height, height), container.start.cylinder_axis};
  container.volume = width * depth * height * (is_round ? pi / 4 : 1);
  if (kind == "column") {
    container.domain = centred(2 * shape.floor_radius(), 2 * shape.floor_radius(), 0, height);
  } else if (shape.has_outlet()) {
    const double lip = outlet / 2;
    const double knee = shape.knee();
    container.volume = is_round ? pi * (r * r * (height - knee) + knee * (r * r + r * lip + lip * lip) / 3)
                                : container.volume - (r - lip) * knee * depth;
    container.start.box.low.z = knee;
    container.domain.low.z = -0.3 * height;
  } else if (kind == "drum") {
    container.domain = centred(width, depth, -r, r);
    container.start = {container.domain, 1};
    container.inlet = {centred(r, depth, 0.4 * r, 0.8 * r)};
    container.volume = pi * r * r * depth;
  } else if (kind == "table") {
    container.inlet = {centred(0.25 * width, 0.25 * width, 0.75 * height, height), 2};
    container.volume = pi / 4 * width * width * width / 8;
  } else if (kind == "chutes") {
    container.start = container.inlet = {{{-r, -depth / 2, 0.86 * height}, {-0.3 * r, depth / 2, height}}};
    container.volume *= 0.25;
  }
}

}  // namespace

Mesh as_wall(Mesh mesh) {
  mesh.weld();
  std::erase_if(mesh.triangles, [&](const auto& t) {
    const Double3 u = mesh.vertices[t[1]] - mesh.vertices[t[0]];
    const Double3 v = mesh.vertices[t[2]] - mesh.vertices[t[0]];
    return !(length(cross(u, v)) > 1e-6 * std::max({dot(u, u), dot(v, v), dot(u - v, u - v)}));
  });
  return mesh;
}

Container builtin_container(const Settings& settings) {
  const ContainerShape shape = shape_of(settings);
  auto [sides, gate, floor] = container_meshes(shape);
  Container container{.kind = shape.kind,
                      .has_outlet = shape.has_outlet(),
                      .walls = {as_wall(std::move(sides)), as_wall(std::move(gate)), as_wall(std::move(floor))},
                      .is_periodic = shape.is_periodic};
  lay_out(container, shape, !settings.is_active(settings.schema()["depth"]));
  container.axis = {container.start.box.centre(), axis_of(settings, shape.kind == "drum" ? 1 : 2)};
  // Room for walls that shake, and for grains that bounce.
  const double margin = 0.04 * std::min(shape.width, shape.height);
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.is_periodic[axis] != 0) continue;
    container.domain.low[axis] -= margin;
    container.domain.high[axis] += margin;
  }
  return container;
}

Container mesh_container(Mesh mesh, const Settings& settings) {
  static const std::map<std::string, double> metres = {
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}, {"ft", 0.3048}};
  const std::string& up = settings.word("input.up");
  const int axis = up[1] - 'x';
  const double sign = up[0] == '+' ? 1 : -1;
  for (Double3& p : mesh.vertices)
    p = Double3{p[(axis + 1) % 3], sign * p[(axis + 2) % 3], sign * p[axis]} * metres.at(settings.word("input.unit"));
  const Box box = mesh.bounds();
  const Double3 size = upper_corner(box.size(), Double3{1, 1, 1} * (0.1 * length(box.size())));
  const Double3 middle = box.centre();

  // Grains fall in from above, unless there is a lid with room beneath it.
  const double thickness = 0.2 * std::min({size.x, size.y, 1.5 * size.z});
  double top = box.high.z + 1.2 * thickness;
  const std::string& side = settings.word("input.holds");
  const std::vector<double> hits =
      side == "above" ? std::vector<double>() : heights_at(mesh, middle + Double3{0.0123 * size.x, 0.0071 * size.y});
  for (std::size_t k = 1; k < hits.size() && top > box.high.z; ++k) {
    if (hits[k - 1] - hits[k] > 0.4 * size.z) top = hits[k - 1] - 0.5 * thickness;
  }
  Container container{};
  container.inlet = container.start = {{{middle.x - 0.2 * size.x, middle.y - 0.2 * size.y, top - thickness},
                                        {middle.x + 0.2 * size.x, middle.y + 0.2 * size.y, top}}};
  container.mesh_size = box.size();
  if (side != "above") container.interior = vessel_interior(mesh, side == "inside");
  if (side == "inside" && container.interior.is_inside.empty())
    throw InputError("input.holds = inside, but the mesh encloses no space. Close its holes, or set it to auto");
  if (!container.interior.is_inside.empty()) enter_vessel(container, top > box.high.z);
  const Double3 reach = size * 0.55;
  container.domain = {middle - reach - Double3{0, 0, 0.2 * size.z},
                      upper_corner(middle + reach, Double3{middle.x, middle.y, top + 0.05 * size.z})};
  container.volume = 0.2 * size.x * size.y * size.z;
  const std::size_t triangles = mesh.triangles.size();
  container.walls = {as_wall(std::move(mesh)), {}, {}};
  container.axis = {middle, axis_of(settings, 2)};
  if (const std::size_t dropped = triangles - container.walls[0].triangles.size(); dropped > 0)
    container.warnings.push_back(fmt::format("Triangles with no area were left out of the container: {}.", dropped));
  if (length(size) > 50)
    container.warnings.push_back(
        fmt::format("The container is {:.3g} m across. If the file is not in {}, set input.unit.",
                    std::max(size.x, size.y), settings.word("input.unit")));
  return container;
}

}  // namespace dynascope::granular
