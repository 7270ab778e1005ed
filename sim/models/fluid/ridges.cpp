#include "sim/models/fluid/ridges.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "kernels/core/extent.h"
#include "kernels/graph/components.h"

namespace dynascope::fluid {
namespace {

constexpr double kCosine20 = 0.94;
constexpr double kCosine30 = 0.866;
constexpr double kCosine60 = 0.5;

// An edge, and the far corner of one triangle beside it.
struct Side {
  std::pair<int, int> edge;
  int corner;
  auto operator<=>(const Side&) const = default;
};

// Of the edges that lie across the wind, with those of one edge together.
std::vector<Side> sides_across(const Mesh& mesh, Double3 wind) {
  std::vector<Side> sides;
  for (const auto& triangle : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      const Double3 along = mesh.vertices[triangle[(k + 1) % 3]] - mesh.vertices[triangle[k]];
      if (std::abs(dot(along, wind)) < kCosine60 * length(along))
        sides.push_back({std::minmax(triangle[k], triangle[(k + 1) % 3]), triangle[(k + 2) % 3]});
    }
  }
  std::ranges::sort(sides);
  return sides;
}

// The unit vector from the edge into its triangle.
Double3 inward(const Mesh& mesh, const Side& side) {
  const Double3 along = mesh.vertices[side.edge.second] - mesh.vertices[side.edge.first];
  const Double3 across = cross(cross(along, mesh.vertices[side.corner] - mesh.vertices[side.edge.first]), along);
  return across * (1 / length(across));
}

// The direction in which the surface goes on behind an edge that is a ridge. Since a mesh may be wound either way,
// turning towards `middle` tells a ridge from a hollow.
std::optional<Double3> slope_behind(const Mesh& mesh, const Side& one, const Side& other, Double3 wind,
                                    Double3 middle) {
  Double3 before = inward(mesh, one);
  Double3 behind = inward(mesh, other);
  if (dot(before, wind) > dot(behind, wind)) std::swap(before, behind);
  before = before * -1;
  const bool is_ridge = dot(before, wind) > kCosine30 && dot(behind, wind) < dot(before, wind) &&
                        dot(before, behind) < kCosine20 && dot(before, behind) > kCosine60 &&
                        dot(behind - before, middle - mesh.vertices[one.edge.first]) > 0;
  return is_ridge ? std::optional(behind) : std::nullopt;
}

}  // namespace

std::vector<Box> ridges(const Mesh& mesh, Double3 wind, double min_span, double reach) {
  const Box bounds = mesh.bounds();
  const std::vector<Side> sides = sides_across(mesh, wind);
  std::vector<int> parents(mesh.vertices.size());
  std::iota(parents.begin(), parents.end(), 0);
  const graph::UnionFind joined{parents.data()};
  std::vector<std::pair<std::pair<int, int>, Double3>> found;
  for (std::size_t i = 1; i < sides.size(); ++i) {
    if (sides[i].edge != sides[i - 1].edge) continue;
    if (const auto slope = slope_behind(mesh, sides[i - 1], sides[i], wind, bounds.centre())) {
      found.emplace_back(sides[i].edge, *slope);
      joined.unite(sides[i].edge.first, sides[i].edge.second);
    }
  }
  std::map<int, std::pair<double, Extent>> runs;
  for (const auto& [edge, slope] : found) {
    auto& [span, extent] = runs[joined.find(edge.first)];
    span += length(cross(mesh.vertices[edge.second] - mesh.vertices[edge.first], wind));
    for (const Double3& end : {mesh.vertices[edge.first], mesh.vertices[edge.second]}) {
      const Double3 far = upper_corner(lower_corner(end + slope * reach, bounds.high), bounds.low);
      extent.merge({lower_corner(end, far), upper_corner(end, far)});
    }
  }
  std::multimap<double, Box, std::greater<>> by_span;
  for (const auto& [first, run] : runs) {
    if (run.first >= min_span) by_span.emplace(run.first, Box{run.second.low, run.second.high});
  }
  std::vector<Box> boxes;
  for (const auto& [span, box] : by_span) boxes.push_back(box);
  return boxes;
}

}  // namespace dynascope::fluid
