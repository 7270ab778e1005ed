#include "sim/models/fluid/ridges.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "kernels/core/extent.h"
#include "kernels/graph/components.h"
#include "sim/base/mesh_topology.h"
#include "sim/base/parallel.h"

namespace dynascope::fluid {
namespace {

constexpr double kCosine20 = 0.94;
constexpr double kCosine30 = 0.866;
constexpr double kCosine60 = 0.5;

// The unit vector from a side into its triangle.
Double3 inward(const Mesh& mesh, const MeshSides& sides, int side) {
  const Double3 start = mesh.vertices[sides.ends(side).first];
  const Double3 along = mesh.vertices[sides.ends(side).second] - start;
  const Double3 across = cross(cross(along, mesh.vertices[sides.apex(side)] - start), along);
  return across * (1 / length(across));
}

// The direction in which the surface goes on behind an edge that is a ridge. Since a mesh may be wound either way,
// turning towards `middle` tells a ridge from a hollow.
std::optional<Double3> slope_behind(const Mesh& mesh, const MeshSides& sides, int side, Double3 wind, Double3 middle) {
  const Double3 start = mesh.vertices[sides.ends(side).first];
  const Double3 along = mesh.vertices[sides.ends(side).second] - start;
  if (!(std::abs(dot(along, wind)) < kCosine60 * length(along))) return std::nullopt;
  Double3 before = inward(mesh, sides, side);
  Double3 behind = inward(mesh, sides, sides.opposite(side));
  if (dot(before, wind) > dot(behind, wind)) std::swap(before, behind);
  before = before * -1;
  const bool is_ridge = dot(before, wind) > kCosine30 && dot(behind, wind) < dot(before, wind) &&
                        dot(before, behind) < kCosine20 && dot(before, behind) > kCosine60 &&
                        dot(behind - before, middle - start) > 0;
  return is_ridge ? std::optional(behind) : std::nullopt;
}

}  // namespace

std::vector<Box> ridges(const Mesh& mesh, Double3 wind, double min_span, double reach) {
  const Box bounds = mesh.bounds();
  const MeshSides sides(mesh);
  using Ridge = std::pair<std::pair<int, int>, Double3>;  // an edge, and the slope behind it
  const std::vector<Ridge> found = parallel_collect<Ridge>(sides.count(), [&](Index side, std::vector<Ridge>& own) {
    if (sides.opposite(side) < side) return;
    if (const auto slope = slope_behind(mesh, sides, static_cast<int>(side), wind, bounds.centre()))
      own.emplace_back(sides.ends(side), *slope);
  });
  std::vector<int> parents(mesh.vertices.size());
  std::iota(parents.begin(), parents.end(), 0);
  const graph::UnionFind joined{parents.data()};
  for (const auto& [edge, slope] : found) joined.unite(edge.first, edge.second);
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
