#include "sim/scene/container_shapes.h"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

using Profile = std::vector<std::pair<double, double>>;  // distances from the axis, and heights

// Checkpoints number the facets, so these keep their vertices to the last bit.
Mesh turned(const Profile& profile, int axis = 2) {
  using std::numbers::pi;
  // A multiple of four, so that it is as wide along x as along y.
  constexpr int kSides = 48;
  Mesh mesh;
  for (std::size_t k = 1; k < profile.size(); ++k) {
    mesh.add_surface(1, kSides, [&](double u, double v) {
      const auto [radius, height] = profile[u == 0 ? k - 1 : k];
      Double3 p;
      p[axis] = height;
      p[(axis + 1) % 3] = radius * std::cos(2 * pi * v);
      p[(axis + 2) % 3] = radius * std::sin(2 * pi * v);
      return p;
    });
  }
  return mesh;
}

void add_sheet(Mesh& mesh, Double3 corner, Double3 u, Double3 v) {
  mesh.add_surface(1, 1, [&](double s, double t) { return corner + u * s + v * t; });
}

// A polyline in the x-z plane, extruded along y.
void add_strip(Mesh& mesh, const Profile& line, double depth, double x_sign = 1) {
  for (std::size_t k = 1; k < line.size(); ++k) {
    const Double3 from{x_sign * line[k - 1].first, -depth / 2, line[k - 1].second};
    add_sheet(mesh, from, Double3{x_sign * line[k].first, -depth / 2, line[k].second} - from, {0, depth, 0});
  }
}

class ContainerMesher : ContainerShape {
 public:
  explicit ContainerMesher(const ContainerShape& shape) : ContainerShape(shape) {}

  ContainerMeshes build() {
    if (kind == "box") add_box();
    if (kind == "cylinder" || kind == "column")
      (kind == "column" ? made_.gate : made_.sides) = turned({{width / 2, 0}, {width / 2, height}});
    if (kind == "cylinder" || kind == "column" || kind == "table") made_.floor = turned({{0, 0}, {floor_radius(), 0}});
    if (has_outlet()) add_hopper();
    if (kind == "drum") add_drum();
    if (kind == "chutes") add_chutes();
    return made_;
  }

 private:
  // Walls extend past a periodic face, so that grains there meet no boundary edge.
  [[nodiscard]] double long_enough(double side, int axis) const { return is_periodic[axis] != 0 ? 1.2 * side : side; }

  void add_ends(const Profile& outline) {
    if (is_periodic.y != 0) return;
    for (const double y : {-depth / 2, depth / 2}) {
      std::vector<int> corners;
      for (const auto& [x, z] : outline) {
        corners.push_back(static_cast<int>(made_.sides.vertices.size()));
        made_.sides.vertices.push_back({x, y, z});
      }
      made_.sides.add_polygon(corners);
    }
  }

  void add_box() {
    const double x = width / 2;
    add_strip(made_.floor, {{-long_enough(x, 0), 0}, {long_enough(x, 0), 0}}, long_enough(depth, 1));
    for (const double sign : {-1, 1}) {
      if (is_periodic.x == 0) add_strip(made_.sides, {{x, 0}, {x, height}}, long_enough(depth, 1), sign);
    }
    add_ends({{-x, 0}, {x, 0}, {x, height}, {-x, height}});
  }

  void add_hopper() {
    const double x = width / 2;
    const double lip = outlet / 2;
    const double top = knee();
    if (lip >= x)
      throw InputError(fmt::format("outlet = {} m is no narrower than width = {} m. Make it smaller", outlet, width));
    if (top > 0.8 * height)
      throw InputError(
          fmt::format("at wall_angle = {}° the sloping part is {:.3g} m tall, which leaves no bin above it. Raise "
                      "height or the angle",
                      wall_angle, top));
    const Profile side = {{lip, 0}, {x, top}, {x, height}};
    if (kind == "hopper") {
      made_.sides = turned(side);
      made_.gate = turned({{0, 0}, {lip, 0}});
      return;
    }
    for (const double sign : {-1, 1}) add_strip(made_.sides, side, long_enough(depth, 1), sign);
    add_strip(made_.gate, {{-lip, 0}, {lip, 0}}, long_enough(depth, 1));
    add_ends(top > 0 ? Profile{{-lip, 0}, {lip, 0}, {x, top}, {x, height}, {-x, height}, {-x, top}}
                     : Profile{{-x, 0}, {x, 0}, {x, height}, {-x, height}});
  }

  void add_drum() {
    const double r = width / 2;
    const double y = long_enough(depth, 1) / 2;
    made_.sides = turned(is_periodic.y != 0 ? Profile{{r, -y}, {r, y}} : Profile{{0, -y}, {r, -y}, {r, y}, {0, y}}, 1);
  }

  // Three in a zigzag, above a tray.
  void add_chutes() {
    const double x = width / 2;
    for (int k = 0; k < 3; ++k) {
      const double top = height * (0.84 - 0.24 * k);
      add_strip(made_.sides, {{-x, top + 0.12 * height}, {-x, top}, {0.3 * x, top - 0.19 * height}}, depth,
                k % 2 == 0 ? 1 : -1);
    }
    add_strip(made_.floor, {{-x, 0}, {x, 0}, {x, 0.3 * height}}, depth);
    add_strip(made_.floor, {{-x, 0}, {-x, 0.3 * height}}, depth);
    add_ends({{-x, 0}, {x, 0}, {x, height}, {-x, height}});
  }

  ContainerMeshes made_;
};

}  // namespace

double ContainerShape::knee() const {
  return wall_angle == 90 ? 0 : (width / 2 - outlet / 2) / std::tan(wall_angle * std::numbers::pi / 180);
}

double ContainerShape::floor_radius() const {
  return kind == "column" ? width / 2 + 1.1 * std::sqrt(width * height) : width / 2;
}

ContainerMeshes container_meshes(const ContainerShape& shape) { return ContainerMesher(shape).build(); }

}  // namespace dynascope
