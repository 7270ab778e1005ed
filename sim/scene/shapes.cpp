#include "sim/scene/shapes.h"

#include <algorithm>
#include <numbers>

#include "sim/scene/container_shapes.h"
#include "sim/scene/stock_bodies.h"

namespace dynascope {
namespace {

// A multiple of four, so that a round shape is as wide along x as along y.
constexpr int kRoundSides = 48;

// Exact at whole turns, so that a surface closes on itself.
Double3 on_circle(double radius, double turns, double z) {
  const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

// About z. Each point of the profile is a radius and a height.
Mesh revolved(const std::vector<std::pair<double, double>>& profile) {
  Mesh mesh;
  for (std::size_t k = 1; k < profile.size(); ++k) {
    mesh.add_surface(1, kRoundSides, [&](double u, double v) {
      const auto [radius, height] = profile[u == 0 ? k - 1 : k];
      return on_circle(radius, v, height);
    });
  }
  return mesh;
}

// Upright sheets, evenly spaced round z.
void add_blades(Mesh& mesh, int count, double inner, double outer, double top) {
  for (int k = 0; k < count; ++k) {
    mesh.add_surface(1, 1, [&](double u, double v) {
      return on_circle(inner + u * (outer - inner), static_cast<double>(k) / count, -0.5 + v * (top + 0.5));
    });
  }
}

Mesh laid_along_x(Mesh mesh) {
  for (Double3& p : mesh.vertices) p = {p.z, p.x, p.y};
  return mesh;
}

// Each of these fills the unit cube. The size is for those whose details follow their proportions.

Mesh unit_box(Double3 /*size*/) {
  Mesh mesh;
  mesh.add_box({{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}});
  return mesh;
}

Mesh unit_sphere(Double3 /*size*/) {
  Mesh mesh;
  mesh.add_sphere({}, 0.5);
  return mesh;
}

Mesh unit_cylinder(Double3 /*size*/) { return revolved({{0, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {0, 0.5}}); }

Mesh unit_plane(Double3 /*size*/) {
  Mesh mesh;
  mesh.add_surface(1, 1, [](double u, double v) { return Double3{u - 0.5, v - 0.5, 0}; });
  return mesh;
}

Mesh unit_disc(Double3 /*size*/) { return revolved({{0, 0}, {0.5, 0}}); }
Mesh unit_drum(Double3 size) {
  Mesh mesh = unit_cylinder(size);
  for (Double3& p : mesh.vertices) p = {p.y, p.z, p.x};
  return mesh;
}

Mesh unit_tube(Double3 /*size*/) { return revolved({{0.5, -0.5}, {0.5, 0.5}}); }
Mesh unit_cup(Double3 /*size*/) { return revolved({{0, -0.5}, {0.5, -0.5}, {0.5, 0.5}}); }
Mesh unit_funnel(Double3 /*size*/) { return revolved({{0.125, -0.5}, {0.5, 0.5}}); }

// The standard stirred tank, closed, with four baffles that are each a tenth of its diameter wide.
Mesh unit_baffled_tank(Double3 size) {
  Mesh mesh = unit_cylinder(size);
  add_blades(mesh, 4, 0.4, 0.5, 0.5);
  return mesh;
}

// Six blades, a quarter of the diameter long and a fifth of it tall, on a disc of three quarters of it. They are at the
// bottom, and a shaft takes up the rest of the height.
Mesh unit_rushton(Double3 size) {
  const double blade = std::min(0.2 * size.x / size.z, 1.0);
  const double disc = blade / 2 - 0.5;
  Mesh mesh = revolved({{0, disc}, {0.375, disc}});
  mesh.append(revolved({{0, disc}, {0.06, disc}, {0.06, 0.5}, {0, 0.5}}));
  add_blades(mesh, 6, 0.25, 0.5, blade - 0.5);
  return mesh;
}

// Its pitch is its diameter, on a shaft of a quarter of that. It is left-handed, so a positive rpm conveys towards +x.
Mesh unit_screw(Double3 size) {
  const double turns = std::clamp(size.x / size.y, 0.25, 200.0);
  Mesh mesh = revolved({{0, -0.5}, {0.125, -0.5}, {0.125, 0.5}, {0, 0.5}});
  mesh.add_surface(3, static_cast<int>(std::ceil(turns * kRoundSides)),
                   [&](double u, double v) { return on_circle(0.12 + 0.38 * u, -turns * v, v - 0.5); });
  return laid_along_x(mesh);
}

// A U, with a round bottom as wide as it is. It is closed at its low end, and open at its high end and on top.
Mesh unit_trough(Double3 size) {
  const double depth = std::min(0.5 * size.y / size.z, 1.0);
  std::vector<Double3> section = {{-0.5, -0.5, 0.5}};
  for (int k = kRoundSides / 2; k <= kRoundSides; ++k) {
    const Double3 p = on_circle(1, static_cast<double>(k) / kRoundSides, 0);
    section.push_back({-0.5, 0.5 * p.x, depth * (1 + p.y) - 0.5});
  }
  section.push_back({-0.5, 0.5, 0.5});
  const int steps = static_cast<int>(section.size()) - 1;
  Mesh mesh;
  mesh.add_surface(1, steps, [&](double u, double v) { return section[std::lround(v * steps)] + Double3{u, 0, 0}; });
  mesh.add_surface(
      1, steps, [&](double u, double v) { return u == 0 ? Double3{-0.5, 0, 0.5} : section[std::lround(v * steps)]; });
  return mesh;
}

// A pipe as wide as the box is tall, if that fits. It runs along its low y side towards +x, and turns up its high x
// side on a radius of one and a half diameters, or as much as fits.
Mesh unit_bend(Double3 size) {
  constexpr int kArcSteps = 24;
  const double bore = std::min({size.z, size.x / 1.5, size.y / 1.5}) / 2;
  const double radius = std::min({3 * bore, 0.999 * size.x - bore, 0.999 * size.y - bore});
  Mesh mesh;
  mesh.add_surface(kArcSteps + 2, kRoundSides, [&](double u, double v) {
    const double turns = std::clamp((u * (kArcSteps + 2) - 1) / kArcSteps, 0.0, 1.0) / 4;
    const Double3 ring = on_circle(1, v, 0);
    const Double3 arc = on_circle(radius + bore * ring.x, turns - 0.25, 0);
    return Double3{u == 0 ? -0.5 : 0.5 + (arc.x - radius - bore) / size.x,
                   u == 1 ? 0.5 : (arc.y + radius + bore) / size.y - 0.5, ring.y / 2};
  });
  return mesh;
}

Mesh in_unit_cube(const std::string& name) {
  Mesh mesh = stock_body(name);
  const Box box = stock_bounds(name, mesh);
  for (Double3& p : mesh.vertices) {
    for (int axis = 0; axis < 3; ++axis) p[axis] = (p[axis] - box.centre()[axis]) / box.size()[axis];
  }
  return mesh;
}

// With its floor, and with no gate.
Mesh unit_container(const std::string& name, Double3 size, const Outlet& outlet) {
  const double depth = name == "hopper" ? size.x : size.y;
  const double width = outlet.width > 0 ? outlet.width : size.x / 4;
  const double angle =
      outlet.wall_angle > 0 ? outlet.wall_angle : std::atan2(size.x - width, size.z) * 180 / std::numbers::pi;
  auto [mesh, gate, floor] = container_meshes({name == "bin" ? "box" : name, size.x, depth, size.z, width, angle});
  mesh.append(floor);
  for (Double3& p : mesh.vertices) p = {p.x / size.x, p.y / depth, p.z / size.z - 0.5};
  return mesh;
}

constexpr std::array kContainers = {"bin", "hopper", "slot", "chutes"};

struct NamedShape {
  const char* name;
  Mesh (*make)(Double3 size);  // null for a stock body
};

constexpr std::array<NamedShape, 19> kShapes = {{{"box", unit_box},
                                                 {"sphere", unit_sphere},
                                                 {"cylinder", unit_cylinder},
                                                 {"plane", unit_plane},
                                                 {"disc", unit_disc},
                                                 {"drum", unit_drum},
                                                 {"tube", unit_tube},
                                                 {"bend", unit_bend},
                                                 {"cup", unit_cup},
                                                 {"funnel", unit_funnel},
                                                 {"baffled-tank", unit_baffled_tank},
                                                 {"rushton", unit_rushton},
                                                 {"screw", unit_screw},
                                                 {"trough", unit_trough},
                                                 {"cube", unit_box},
                                                 {"aircraft", nullptr},
                                                 {"car", nullptr},
                                                 {"wing", nullptr},
                                                 {"propeller", nullptr}}};

}  // namespace

std::vector<std::string> shape_names() {
  std::vector<std::string> names = {"none"};
  for (const NamedShape& shape : kShapes) names.emplace_back(shape.name);
  names.insert(names.end(), kContainers.begin(), kContainers.end());
  return names;
}

Mesh make_shape(const std::string& name, Double3 size, const Outlet& outlet) {
  const auto* shape = std::ranges::find(kShapes, name, &NamedShape::name);
  Mesh mesh;
  if (shape != kShapes.end()) {
    mesh = shape->make != nullptr ? shape->make(size) : in_unit_cube(name);
  } else if (std::ranges::count(kContainers, name) > 0) {
    mesh = unit_container(name, size, outlet);
  }
  for (Double3& p : mesh.vertices) p = {p.x * size.x, p.y * size.y, p.z * size.z};
  mesh.weld();
  return mesh;
}

}  // namespace dynascope
