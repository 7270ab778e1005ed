#include <fmt/format.h>

#include <map>
#include <numbers>

#include "kernels/neural_gas/registration.h"
#include "kernels/neural_gas/shapes.h"
#include "sim/engine/run.h"
#include "sim/models/neural_gas/neural_gas.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::neural_gas {
namespace {

Run finished(Executor& executor, const Scene& scene) {
  Run run(executor, scene);
  run.advance_to({.finished = true});
  return run;
}

std::vector<Check> against_reference(Executor& executor, Index units) {
  std::vector<Check> checks;
  for (const std::string shape : {"knot", "dimensions", "uneven"}) {
    const auto error_by = [&](const std::string& method) {
      return finished(executor,
                      scene_with("neural-gas",
                                 {{"shape", shape}, {"units", units}, {"signals", 250 * units}, {"method", method}}))
          .metric("quantisation_error");
    };
    checks.push_back(
        {shape + ", error over the sequential one's", error_by("parallel") / error_by("sequential"), 1, 0.05});
  }
  return checks;
}

// With many units on a square, the best are a hexagonal lattice (Fejes Tóth).
std::vector<Check> square(Executor& executor) {
  constexpr Index kUnits = 2000;
  const double least = std::sqrt(5 / (18 * std::numbers::sqrt3) * 1.4 * 1.4 / kUnits);
  const Run run =
      finished(executor, scene_with("neural-gas", {{"shape", "square"}, {"units", kUnits}, {"points", 500 * kUnits}}));
  return {{"error over a hexagonal lattice's", run.metric("quantisation_error") / least, 1.025, 0.025}};
}

std::vector<Check> closed_surfaces(Executor& executor, Index units) {
  std::vector<Check> checks;
  for (const auto& [shape, genus] : {std::pair<std::string, double>("sphere", 0), {"torus", 1}, {"double-torus", 2}}) {
    const Run run = finished(executor, scene_with("neural-gas", {{"shape", shape}, {"units", units}}));
    checks.push_back({shape + ", boundary and non-manifold edges",
                      run.metric("boundary_edges") + run.metric("non_manifold_edges"), 0, 0});
    checks.push_back({shape + ", genus", run.metric("genus"), genus, 0});
  }
  return checks;
}

std::vector<Check> clusters(Executor& executor) {
  const Run run = finished(executor, scene_with("neural-gas", {{"shape", "islands"}, {"units", Index{500}}}));
  return {{"components of seven islands", run.metric("components"), 7, 0}};
}

// The centre of the points in each cell that has any.
std::vector<Double3> voxel_means(const std::vector<Double3>& points, double cell) {
  std::map<std::array<double, 3>, std::pair<Double3, double>> cells;
  for (const Double3& p : points) {
    auto& [sum, count] = cells[{std::floor(p.x / cell), std::floor(p.y / cell), std::floor(p.z / cell)}];
    sum = sum + p;
    ++count;
  }
  std::vector<Double3> means;
  means.reserve(cells.size());
  for (const auto& [key, total] : cells) means.push_back(total.first * (1 / total.second));
  return means;
}

std::vector<Check> noisy_sphere(Executor& executor) {
  const auto gap = [](const std::vector<Double3>& points) {
    double squares = 0;
    for (const Double3& p : points) squares += std::pow(length(p) - 0.9, 2);
    return std::sqrt(squares / static_cast<double>(points.size()));
  };
  Scene scene = scene_with("neural-gas", {{"shape", "sphere"}, {"noise", 0.01}, {"points", Index{100'000}}});
  const std::vector<Double3> means = voxel_means(Run(executor, scene).simulation().features("cloud").points, 0.09);
  scene.parameters.set("units", std::ssize(means));
  const double ratio = gap(finished(executor, scene).simulation().features("network").points) / gap(means);
  return {{"distance from the sphere over a voxel grid's", ratio, 0, 1}};
}

// Two noisy views of a landscape, whose discs of radius 1 overlap by 70%. The second sensor is turned about a
// slanting axis.
std::vector<Check> registration(Executor& executor) {
  const double half = 10 * std::numbers::pi / 180;
  const Motion truth{Double3{2, -3, 6} * (std::sin(half) / 7), std::cos(half), {0.4, 0.258, 0.05}};
  std::array<std::string, 2> texts;
  for (Index frame = 0; frame < 2; ++frame) {
    const Motion pose = frame == 0 ? Motion{} : truth;
    const Double3 place{pose.translation.x, pose.translation.y, 0};
    const Generator generator{Shape::Landscape, 0.005F, 0, 0, {1, 0, 0}, place.as<float>(), 1, frame};
    for (Index i = 0; i < 50'000; ++i) {
      const Double3 p = pose.inverse()(generator(i).as<double>() + place);
      texts.at(frame) += fmt::format("{:.6f} {:.6f} {:.6f}\n", p.x, p.y, p.z);
    }
  }
  Scene scene = scene_with("neural-gas", {{"shape", "file"}, {"utility", true}, {"register", true}});
  scene.input =
      Input{"views", "", std::make_shared<const std::string>(pack_frames({{"0.xyz", texts[0]}, {"1.xyz", texts[1]}}))};
  const Features path = finished(executor, scene).simulation().features("trajectory");
  const auto part = [&](int column) { return path.point_columns.at(column).values.at(1); };
  const Motion found{{part(2), part(3), part(4)}, part(1), path.points.at(1)};
  return {{"error in a turn of 20 degrees", found.then(truth.inverse()).degrees(), 0, 0.5},
          {"error in the shift, in % of the size", 100 * length(found.translation - truth.translation) / 2, 0, 0.5}};
}

}  // namespace

std::vector<Validation> validations() {
  return {{"reference", false, [](Executor& executor) { return against_reference(executor, 600); }},
          {"reference-5k", true, [](Executor& executor) { return against_reference(executor, 5000); }},
          {"square", false, square},
          {"surfaces", false, [](Executor& executor) { return closed_surfaces(executor, 3000); }},
          {"surfaces-200k", true, [](Executor& executor) { return closed_surfaces(executor, 200'000); }},
          {"clusters", false, clusters},
          {"noisy-sphere", false, noisy_sphere},
          {"registration", false, registration}};
}

}  // namespace dynascope::neural_gas
