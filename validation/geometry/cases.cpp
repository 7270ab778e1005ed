#include <fmt/format.h>

#include <numbers>

#include "sim/engine/run.h"
#include "sim/models/geometry/geometry.h"
#include "sim/scene/registry.h"
#include "validation/validation.h"

namespace dynascope::geometry {
namespace {

using std::numbers::pi;
using Expected = std::vector<std::pair<std::string, double>>;

Run finished(Executor& executor, Changes changes, const std::string& name = "", const std::string& text = "",
             std::uint64_t seed = 1) {
  changes.emplace_back("check", true);
  Scene scene = scene_with("geometry", changes);
  scene.seed = seed;
  if (!text.empty()) scene.input = Input{name, "", std::make_shared<const std::string>(text)};
  Run run(executor, scene);
  run.advance_to({.finished = true});
  return run;
}

// Counts must be exact, and sizes right but for the rounding of their sum.
void compare(std::vector<Check>& checks, const std::string& label, const Run& run, Expected expected) {
  expected.emplace_back("faults", 0);
  for (const auto& [metric, value] : expected) {
    const bool is_size = metric == "area" || metric == "volume";
    checks.push_back({label + ", " + metric, run.metric(metric), value, is_size ? 1e-12 * value : 0});
  }
}

std::vector<Check> degenerate_sets(Executor& executor) {
  std::vector<Check> checks;
  const Changes map_grid = {
      {"generator", "grid"}, {"count", Index{257 * 257}}, {"size", 64.0}, {"centre", Double3{612000, 5340000}}};
  compare(checks, "a grid at map coordinates", finished(executor, map_grid),
          {{"triangles", 2 * 256 * 256}, {"boundary_points", 4 * 256}, {"area", 64 * 64}});
  compare(checks, "the whole points of a circle",
          finished(executor, {}, "circle.xy", "5 0\n4 3\n3 4\n0 5\n-3 4\n-4 3\n-5 0\n-4 -3\n-3 -4\n0 -5\n3 -4\n4 -3"),
          {{"triangles", 10}, {"area", 74}});
  compare(checks, "neighbouring doubles",
          finished(executor, {}, "close.xy", "0 0\n2 0\n0 2\n0.5 0.5\n0.5000000000000001 0.5"),
          {{"vertices", 5}, {"triangles", 5}});
  compare(checks, "a line", finished(executor, {}, "line.xy", "0 0\n6 2\n3 1\n3 1\n-9 -3"),
          {{"triangles", 0}, {"edges", 3}, {"duplicates", 1}});
  compare(checks, "a cubic lattice's hull",
          finished(executor, {{"task", "hull"}, {"generator", "grid"}, {"count", Index{17 * 17 * 17}}, {"size", 2.0}}),
          {{"vertices", 8}, {"volume", 8}, {"area", 24}});
  compare(checks, "a tilted plane's hull",
          finished(executor, {{"task", "hull"}}, "plane.xyz", "0 0 0\n4 0 3\n4 2 3\n0 2 0\n2 1 1.5\n2 0 1.5"),
          {{"vertices", 4}, {"volume", 0}, {"area", 10}});
  return checks;
}

// Every chord of a regular polygon with an odd number n of corners: no three meet, so there are C(n, 4) crossings.
std::vector<Check> chords(Executor& executor) {
  constexpr int kCorners = 15;
  std::string text = fmt::format("{} 2 0 0\n", kCorners);
  for (int i = 0; i < kCorners; ++i)
    text += fmt::format("{} {} {}\n", i, std::cos(2 * pi * i / kCorners), std::sin(2 * pi * i / kCorners));
  text += fmt::format("{} 0\n", kCorners * (kCorners - 1) / 2);
  for (int i = 0, number = 0; i < kCorners; ++i) {
    for (int j = 0; j < i; ++j) text += fmt::format("{} {} {}\n", number++, i, j);
  }
  std::vector<Check> checks;
  compare(checks, "15 corners", finished(executor, {{"keep", "inside"}}, "chords.poly", text + "0\n"),
          {{"crossings", 1365},
           {"constrained_edges", 105 + 2 * 1365},
           {"area", kCorners * std::sin(2 * pi / kCorners) / 2}});
  return checks;
}

std::vector<Check> generated_sets(Executor& executor, Index count) {
  std::vector<Check> checks;
  for (const std::string generator : {"uniform", "gaussian", "ring", "grid", "sphere", "clusters", "islands"}) {
    const Changes points = {
        {"generator", generator}, {"count", count}, {"size", 1000.0}, {"centre", Double3{612000, 5340000, 200}}};
    const auto with = [&](Changes changes) {
      changes.insert(changes.end(), points.begin(), points.end());
      return finished(executor, changes);
    };
    compare(checks, generator + ", Delaunay", with({}), {});
    compare(checks, generator + ", 2D hull", with({{"task", "hull"}, {"dimensions", Index{2}}}), {});
    compare(checks, generator + ", 3D hull", with({{"task", "hull"}}), {});
  }
  return checks;
}

// The mean over many seeds, within four of its standard errors.
Check mean_over_seeds(const std::string& name, double reference, const std::function<double(std::uint64_t)>& sample) {
  constexpr int kSeeds = 200;
  Statistics statistics;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const double value = sample(seed);
    statistics.merge({value, value * value, 1});
  }
  return {name, statistics.mean(), reference, 4 * statistics.deviation() / std::sqrt(kSeeds)};
}

std::vector<Check> random_hulls(Executor& executor) {
  const auto in_square = [&](std::uint64_t seed) {
    return finished(executor, {{"task", "hull"}, {"dimensions", Index{2}}, {"count", Index{2000}}}, "", "", seed)
        .metric("vertices");
  };
  const auto on_sphere = [&](std::uint64_t seed) {
    return finished(executor, {{"task", "hull"}, {"generator", "sphere"}, {"count", Index{50}}, {"size", 2.0}}, "", "",
                    seed)
        .metric("volume");
  };
  // The first is Renyi and Sulanke's, for large counts; the second is exact.
  return {mean_over_seeds("corners of 2,000 in a square", 8.0 / 3 * (std::log(2000.0 / 2) + std::numbers::egamma),
                          in_square),
          mean_over_seeds("volume of 50 on a sphere", 4 * pi / 3 * (49.0 * 48 * 47) / (51.0 * 52 * 53), on_sphere)};
}

double total_length(const Features& lines, const std::function<bool(Double3)>& counts) {
  double total = 0;
  for (const auto& [from, to] : lines.segments)
    total += counts((lines.points[from] + lines.points[to]) * 0.5) ? length(lines.points[to] - lines.points[from]) : 0;
  return total;
}

std::vector<Check> traced_lines(Executor& executor) {
  const Run scattered = finished(executor, {{"count", Index{90'000}}, {"voronoi", true}});
  const double in_middle = total_length(scattered.simulation().features("voronoi"),
                                        [](Double3 p) { return std::max(std::abs(p.x), std::abs(p.y)) < 0.45; });
  // A pyramid whose contours at heights 1 to 4 are squares of side 8, 6, 4 and 2.
  const Run pyramid =
      finished(executor, {{"contour_interval", 1.0}}, "pyramid.xyz", "-5 -5 0\n5 -5 0\n5 5 0\n-5 5 0\n0 0 5");
  // Meijering (1953): 2 sqrt(density) for each unit of area. The count in the window varies by 0.2%.
  return {{"length of Voronoi edges per unit area", in_middle / 0.81, 2 * 300, 3},
          {"length of a pyramid's contours",
           total_length(pyramid.simulation().features("contours"), [](Double3) { return true; }), 80, 1e-12}};
}

}  // namespace

std::vector<Validation> validations() {
  return {{"degenerate", false, degenerate_sets},
          {"chords", false, chords},
          {"checked-10k", false, [](Executor& executor) { return generated_sets(executor, 10'000); }},
          {"checked-1m", true, [](Executor& executor) { return generated_sets(executor, 1'000'000); }},
          {"random-hulls", false, random_hulls},
          {"lines", false, traced_lines}};
}

}  // namespace dynascope::geometry
