#include "sim/models/granular/containers.h"

#include <fmt/format.h>

#include <map>
#include <numbers>

#include "kernels/core/error.h"

namespace dynascope::granular {
namespace {

using std::numbers::pi;
using Profile = std::vector<std::pair<double, double>>;  // distances from the axis, and heights

// A multiple of four, so that it is as wide along x as along y.
constexpr int kSides = 48;

Mesh revolved(const Profile& profile, int axis = 2) {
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

class ContainerBuilder {
 public:
  explicit ContainerBuilder(const Settings& settings)
      : settings_(settings),
        kind_(settings.word("container")),
        width_(settings.number("width")),
        depth_(settings.number("depth")),
        height_(settings.number("height")) {
    if (settings.is_active(settings.schema()["periodic"])) {
      result_.is_periodic = {settings.word("periodic") == "xy" && kind_ == "box" ? 1 : 0,
                             settings.word("periodic") != "none" ? 1 : 0, 0};
    }
    if (!settings.is_active(settings.schema()["depth"])) depth_ = width_;
    result_.domain = centred(width_, depth_, 0, height_);
    result_.start = {result_.domain, settings.is_active(settings.schema()["depth"]) ? -1 : 2};
    result_.inlet = {centred(width_, depth_, 0.85 * height_, height_), result_.start.cylinder_axis};
    result_.volume = width_ * depth_ * height_ * (result_.start.cylinder_axis == 2 ? pi / 4 : 1);
  }

  Container build() {
    result_.kind = kind_;
    if (kind_ == "box") add_box();
    if (kind_ == "cylinder" || kind_ == "column") add_tube();
    if (kind_ == "hopper" || kind_ == "slot") add_hopper();
    if (kind_ == "drum") add_drum();
    if (kind_ == "table") add_table();
    if (kind_ == "chutes") add_chutes();
    for (Mesh* mesh : {&sides_, &gate_, &floor_}) result_.walls.push_back(as_wall(std::move(*mesh)));
    result_.axis = {result_.start.box.centre(), axis_of(settings_, kind_ == "drum" ? 1 : 2)};
    // Room for walls that shake, and for grains that bounce.
    const double margin = 0.04 * std::min(width_, height_);
    for (int axis = 0; axis < 3; ++axis) {
      if (result_.is_periodic[axis] != 0) continue;
      result_.domain.low[axis] -= margin;
      result_.domain.high[axis] += margin;
    }
    return result_;
  }

 private:
  // Walls extend past a periodic face, so that grains there meet no boundary edge.
  [[nodiscard]] double long_enough(double side, int axis) const {
    return result_.is_periodic[axis] != 0 ? 1.2 * side : side;
  }

  void add_ends(const Profile& outline) {
    for (const double y : {-depth_ / 2, depth_ / 2}) {
      if (result_.is_periodic.y != 0) return;
      std::vector<int> corners;
      for (const auto& [x, z] : outline) {
        corners.push_back(static_cast<int>(sides_.vertices.size()));
        sides_.vertices.push_back({x, y, z});
      }
      sides_.add_polygon(corners);
    }
  }

  void add_box() {
    const double x = width_ / 2;
    add_strip(floor_, {{-long_enough(x, 0), 0}, {long_enough(x, 0), 0}}, long_enough(depth_, 1));
    for (const double sign : {-1, 1}) {
      if (result_.is_periodic.x == 0) add_strip(sides_, {{x, 0}, {x, height_}}, long_enough(depth_, 1), sign);
    }
    add_ends({{-x, 0}, {x, 0}, {x, height_}, {-x, height_}});
  }

  void add_tube() {
    const double reach = kind_ == "column" ? width_ / 2 + 1.1 * std::sqrt(width_ * height_) : width_ / 2;
    (kind_ == "column" ? gate_ : sides_) = revolved({{width_ / 2, 0}, {width_ / 2, height_}});
    floor_ = revolved({{0, 0}, {reach, 0}});
    result_.domain = centred(2 * reach, 2 * reach, 0, height_);
  }

  void add_hopper() {
    const double x = width_ / 2;
    const double lip = settings_.number("outlet") / 2;
    const double angle = settings_.number("wall_angle");
    const double knee = angle == 90 ? 0 : (x - lip) / std::tan(angle * pi / 180);
    if (lip >= x)
      throw InputError(fmt::format("outlet = {} m is no narrower than width = {} m. Make it smaller", 2 * lip, width_));
    if (knee > 0.8 * height_)
      throw InputError(
          fmt::format("at wall_angle = {}° the sloping part is {:.3g} m tall, which leaves no bin above it. Raise "
                      "height or the angle",
                      angle, knee));
    const Profile side = {{lip, 0}, {x, knee}, {x, height_}};
    if (kind_ == "hopper") {
      sides_ = revolved(side);
      gate_ = revolved({{0, 0}, {lip, 0}});
      result_.volume = pi * (x * x * (height_ - knee) + knee * (x * x + x * lip + lip * lip) / 3);
    } else {
      for (const double sign : {-1, 1}) add_strip(sides_, side, long_enough(depth_, 1), sign);
      add_strip(gate_, {{-lip, 0}, {lip, 0}}, long_enough(depth_, 1));
      add_ends(knee > 0 ? Profile{{-lip, 0}, {lip, 0}, {x, knee}, {x, height_}, {-x, height_}, {-x, knee}}
                        : Profile{{-x, 0}, {x, 0}, {x, height_}, {-x, height_}});
      result_.volume -= (x - lip) * knee * depth_;
    }
    result_.has_outlet = true;
    result_.start.box.low.z = knee;
    result_.domain.low.z = -0.3 * height_;
  }

  void add_drum() {
    const double r = width_ / 2;
    const double y = long_enough(depth_, 1) / 2;
    sides_ =
        revolved(result_.is_periodic.y != 0 ? Profile{{r, -y}, {r, y}} : Profile{{0, -y}, {r, -y}, {r, y}, {0, y}}, 1);
    result_.domain = centred(width_, depth_, -r, r);
    result_.start = {result_.domain, 1};
    result_.inlet = {centred(r, depth_, 0.4 * r, 0.8 * r)};
    result_.volume = pi * r * r * depth_;
  }

  void add_table() {
    floor_ = revolved({{0, 0}, {width_ / 2, 0}});
    result_.inlet = {centred(0.25 * width_, 0.25 * width_, 0.75 * height_, height_), 2};
    result_.volume = pi / 4 * width_ * width_ * width_ / 8;
  }

  // Three in a zigzag, above a tray.
  void add_chutes() {
    const double x = width_ / 2;
    for (int k = 0; k < 3; ++k) {
      const double top = height_ * (0.84 - 0.24 * k);
      add_strip(sides_, {{-x, top + 0.12 * height_}, {-x, top}, {0.3 * x, top - 0.19 * height_}}, depth_,
                k % 2 == 0 ? 1 : -1);
    }
    add_strip(floor_, {{-x, 0}, {x, 0}, {x, 0.3 * height_}}, depth_);
    add_strip(floor_, {{-x, 0}, {-x, 0.3 * height_}}, depth_);
    add_ends({{-x, 0}, {x, 0}, {x, height_}, {-x, height_}});
    result_.inlet = {{{-x, -depth_ / 2, 0.86 * height_}, {-0.3 * x, depth_ / 2, height_}}};
    result_.start = result_.inlet;
    result_.volume *= 0.25;
  }

  const Settings& settings_;
  std::string kind_;
  double width_;
  double depth_;
  double height_;
  Mesh sides_, gate_, floor_;
  Container result_{};
};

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

Container builtin_container(const Settings& settings) { return ContainerBuilder(settings).build(); }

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
