#include "validation/fluid/test_bodies.h"

#include <fmt/format.h>

#include <numbers>

#include "sim/scene/scene_file.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;

// An object, named model, that joins these rings of points. It goes in as a file, as a user's would.
Scene with_model(const std::string& text, const std::vector<std::vector<Double3>>& rings, bool is_capped) {
  std::string file;
  for (const std::vector<Double3>& ring : rings) {
    for (const Double3& p : ring) file += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
  }
  const std::size_t size = rings[0].size();
  const std::size_t last = (rings.size() - 1) * size;
  for (std::size_t i = 0; i < last; ++i) {
    const std::size_t next = i / size * size + (i + 1) % size;
    file += fmt::format("f {} {} {} {}\n", i + 1, next + 1, next + size + 1, i + size + 1);
  }
  if (is_capped) file += fmt::format("f 4 3 2 1\nf {} {} {} {}\n", last + 1, last + 2, last + 3, last + 4);
  Scene scene = parse_scene("simulation = 'fluid'\n" + text, "model.toml");
  scene.parameters.set("model.file", "model.obj");
  scene.files["model"] = {"model.obj", "", std::make_shared<const std::string>(file)};
  return scene;
}

}  // namespace

Scene ahmed_scene(double slant_degrees) {
  constexpr int kNoseSteps = 32;
  std::vector<std::vector<Double3>> rings;
  const auto add = [&](double x, double inset, double top) {
    const double y = 0.1945 - inset;
    rings.push_back({{x, -y, 0.05 + inset}, {x, y, 0.05 + inset}, {x, y, top - inset}, {x, -y, top - inset}});
  };
  for (int i = 0; i <= kNoseSteps; ++i)
    add(0.1 * (1 - std::cos(pi / 2 * i / kNoseSteps)), 0.1 * (1 - std::sin(pi / 2 * i / kNoseSteps)), 0.338);
  add(1.044 - 0.222 * std::cos(slant_degrees * pi / 180), 0, 0.338);
  add(1.044, 0, 0.338 - 0.222 * std::sin(slant_degrees * pi / 180));
  return with_model(R"(
    parameters = { speed = 40, boundary.z = "floor" }
    objects.model.role = "wall")",
                    rings, true);
}

Scene naca_scene(double angle_degrees) {
  constexpr int kSteps = 200;
  std::vector<std::vector<Double3>> rings(2);
  for (int i = 0; i < 2 * kSteps; ++i) {
    const double x = (1 - std::cos(pi * i / kSteps)) / 2;
    const double y = 0.6 * (0.2969 * std::sqrt(x) - x * (0.126 + x * (0.3516 - x * (0.2843 - x * 0.1036))));
    for (int end = 0; end < 2; ++end) rings[end].push_back({x, i < kSteps ? y : -y, 2.0 * end - 1});
  }
  return with_model(fmt::format(R"(
    parameters = {{ dimensions = 2, speed = 1, reynolds = 6e6 }}
    objects.model = {{ role = "wall", reference = "plan", yaw = {} }})",
                                -angle_degrees),
                    rings, false);
}

Scene helix_scene(Index resolution) {
  constexpr double kRadius = 0.38;
  constexpr double kAdvance = 1.7;
  constexpr int kRings = 200;
  constexpr int kSides = 48;
  const double round = 4 * pi * kRadius;
  const double bore = std::sqrt(0.05 * 2 / (pi * std::hypot(round, kAdvance)));
  std::vector<std::vector<Double3>> rings(kRings + 1);
  for (int i = 0; i <= kRings; ++i) {
    const Double3 outward{0, std::cos(4 * pi * i / kRings), std::sin(4 * pi * i / kRings)};
    const Double3 along = Double3{kAdvance, -round * outward.z, round * outward.y} * (1 / std::hypot(round, kAdvance));
    const Double3 centre = Double3{0.15 + kAdvance * i / kRings, 0.5, 0.5} + outward * kRadius;
    for (int k = 0; k < kSides; ++k)
      rings[i].push_back(
          centre +
          (outward * std::cos(2 * pi * k / kSides) + cross(along, outward) * std::sin(2 * pi * k / kSides)) * bore);
  }
  return with_model(fmt::format(R"(
    parameters = {{ size = [2, 1, 1], viscosity = 1e-3, resolution = {} }}
    [objects]
    model.role = "vessel"
    feed = {{ role = "inlet", opening = [0, 1, 0.5], speed = 1 }}
    drain.role = "outlet")",
                                resolution),
                    rings, false);
}

}  // namespace dynascope::fluid
