#include "sim/models/granular/builtin_shapes.h"

#include <map>
#include <numbers>

namespace dynascope::granular {
namespace {

using std::numbers::phi;

// Adds `p` with every choice of signs and, if `permutes`, in each of the three cyclic orders.
void add_images(std::vector<Double3>& points, Double3 p, bool permutes) {
  for (int cycle = 0; cycle < (permutes ? 3 : 1); ++cycle, p = {p.y, p.z, p.x}) {
    for (int signs = 0; signs < 8; ++signs)
      points.push_back({signs % 2 == 0 ? p.x : -p.x, signs % 4 < 2 ? p.y : -p.y, signs < 4 ? p.z : -p.z});
  }
}

}  // namespace

Shape builtin_shape(const std::string& name) {
  static const std::map<std::string, std::vector<Double3>> seeds = {{"cube", {{1, 1, 1}}},
                                                                    {"brick", {{2, 1, 0.65}}},
                                                                    {"octahedron", {{1, 0, 0}}},
                                                                    {"icosahedron", {{0, 1, phi}}},
                                                                    {"dodecahedron", {{1, 1, 1}, {0, 1 / phi, phi}}}};
  if (name == "sphere") return {};
  std::vector<Double3> points;
  if (name == "tetrahedron") {
    points = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
  } else if (name == "rock") {
    points = {{1.2, 0.1, 0.1},   {-1.1, 0.2, -0.1},  {0.2, 0.9, 0.3},    {0, -0.95, 0.1},
              {0.1, 0, 0.75},    {-0.2, 0.1, -0.7},  {0.7, 0.55, -0.45}, {-0.7, -0.5, 0.45},
              {0.7, -0.6, -0.4}, {-0.6, 0.65, 0.35}, {0.75, -0.4, 0.5},  {-0.6, -0.55, -0.4}};
  } else {
    for (const Double3& seed : seeds.at(name)) add_images(points, seed, name != "brick");
  }
  return Shape(points);
}

}  // namespace dynascope::granular
