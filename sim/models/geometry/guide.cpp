// What triangulations and hulls offer a newcomer.
#include "sim/formats/points/point_settings.h"
#include "sim/models/geometry/geometry.h"

namespace dynascope::geometry {

Guide guide() {
  std::vector<std::string> keys = point_file_keys();
  keys.insert(keys.begin(), "class");
  return {.subject = "Triangulations and hulls",
          .main_keys = {{"", {"generator", "count", "class", "task", "contour_interval"}}},
          .purposes = {{.label = "Terrain, or a triangulation in plan",
                        .help = "The exact Delaunay triangulation of its points and lines, with contours.",
                        .holds = Purpose::Holds::Points,
                        .extensions = feature_extensions(),
                        .preset = "geometry/delaunay",
                        .keys = keys},
                       {.label = "Its convex hull",
                        .help = "With its area and its volume.",
                        .holds = Purpose::Holds::Points,
                        .extensions = feature_extensions(),
                        .preset = "geometry/hull",
                        .keys = keys}}};
}

}  // namespace dynascope::geometry
