#include "sim/formats/points/point_settings.h"
#include "sim/models/geometry/geometry.h"
#include "sim/models/geometry/point_objects.h"

namespace dynascope::geometry {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
std::shared_ptr<const Schema> schema() {
  const std::vector<std::string> generators = {"uniform", "gaussian", "ring", "grid", "sphere", "ball", "clusters", "islands", "file"};
  std::vector<std::string> classes = {"all", "ground", "vegetation", "building", "water"};
  for (int number = 0; number <= 22; ++number) classes.push_back(std::to_string(number));
  const Condition triangulates{"task", {"delaunay"s}};
  const Condition is_generated{"generator", {generators.begin(), generators.end() - 1}};
  auto schema = std::make_shared<Schema>();
  schema->add_group("Points", {
    {"generator", "Points", "uniform"s, 0, 0, "", OnRestart, Linear,
     "In the plane a sphere is a circle, and in space a ring is a torus. Islands come with their coasts as segments. "
     "An input takes the generator's place.", generators},
    {"count", "Count", Index{2000}, 1, 1e8, "points", Live, Logarithmic, "Raising it keeps the random points so far.", {},
     {is_generated}, "", false, false, std::pair(3.0, 1e7)},
    {"size", "Size", 1.0, 1e-6, 1e9, "", OnRestart, Logarithmic, "Of the square or cube that holds them.", {}, {is_generated}},
    {"centre", "Centre", Double3{}, -1e30, 1e30, "", OnRestart, Linear, "Try map coordinates, such as [612000, 5340000, 0].", {},
     {is_generated}},
    {"ring_width", "Ring width", 0.5, 0, 1, "", Live, Linear, "As a fraction of its outer radius.", {}, {{"generator", {"ring"s}}}},
    {"relief", "Relief", 0.0, 0, 1, "", OnRestart, Linear, "Lifts points in the plane onto hills this high, as a fraction of the size.",
     {}, {is_generated}},
    {"motion", "Motion", 0.0, 0, 0.2, "rad/step", Live, Linear,
     "Swirls the points. Each step then builds the whole result anew.", {}, {is_generated}},
    {"class", "Class", "all"s, 0, 0, "", OnRestart, Linear, "Keeps only these points of a classified survey, such as a LAS file. The numbers are the ASPRS codes.",
     classes, {{"generator", {"file"s}}}},
  });
  add_point_file_parameters(*schema, {"generator", {"file"s}});
  schema->add_group("Result", {
    {"task", "Build", "delaunay"s, 0, 0, "", OnRestart, Linear,
     "The Delaunay triangulation in plan, constrained by any segments; or the convex hull.", {"delaunay", "hull"}},
    {"dimensions", "Dimensions", Index{3}, 2, 3, "", OnRestart, Linear,
     "With 2, or an input that has no heights, it is the hull in plan.", {}, {{"task", {"hull"s}}}},
    {"keep", "Keep", "hull"s, 0, 0, "", Live, Linear,
     "Every triangle; or those inside the polygons, or fenced off from the outside and from the holes.", {"hull", "inside"},
     {triangulates}},
    {"voronoi", "Voronoi diagram", false, 0, 0, "", Live, Linear, "Of the points alone, whatever the segments.", {}, {triangulates}},
    {"contours", "Contours", true, 0, 0, "", Live, Linear, "If the points have heights.", {}, {triangulates}},
    {"contour_interval", "Contour interval", 0.0, 0, 1e30, "", Live, Linear,
     "In the unit of the heights. At 0 a round one is chosen.", {}, {triangulates, {"contours", {true}}}},
    {"check", "Check exactly", false, 0, 0, "", Live, Linear,
     "Runs the independent checker on each finished result, which takes about 3 s for a million points, and longer if many are coplanar."},
  });
  add_roles(*schema);
  return schema;
}
// clang-format on

}  // namespace dynascope::geometry
