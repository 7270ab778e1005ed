#include "sim/models/fluid/patch.h"

#include <algorithm>
#include <map>

namespace dynascope::fluid {
namespace {

// From the corners of triangles that cover it. Those that face against the rest count as negative.
void measure_patch(Patch& patch, const std::vector<std::array<Double3, 3>>& triangles) {
  const auto area_of = [](const std::array<Double3, 3>& t) { return cross(t[1] - t[0], t[2] - t[0]) * 0.5; };
  Double3 sum;
  for (const auto& triangle : triangles) sum = sum + area_of(triangle);
  patch.area = length(sum);
  if (!(patch.area > 0)) return;
  patch.normal = sum * (1 / patch.area);
  for (const auto& t : triangles)
    patch.centre = patch.centre + (t[0] + t[1] + t[2]) * (dot(area_of(t), patch.normal) / (3 * patch.area));
}

}  // namespace

Patch Patch::within(std::span<const Double3> corners) {
  Patch patch;
  Double3 mean;
  for (const Double3& corner : corners) mean = mean + corner * (1 / static_cast<double>(corners.size()));
  std::vector<std::array<Double3, 3>> fan;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    patch.edges.push_back({corners[i], corners[(i + 1) % corners.size()]});
    fan.push_back({mean, patch.edges[i][0], patch.edges[i][1]});
  }
  measure_patch(patch, fan);
  return patch;
}

Patch Patch::of_sheet(const Mesh& sheet) {
  std::map<std::pair<int, int>, int> uses;
  std::vector<std::array<Double3, 3>> triangles;
  Double3 facing;
  for (const auto& corners : sheet.triangles) {
    for (int k = 0; k < 3; ++k) ++uses[std::minmax(corners[k], corners[(k + 1) % 3])];
    auto& t = triangles.emplace_back(
        std::array{sheet.vertices[corners[0]], sheet.vertices[corners[1]], sheet.vertices[corners[2]]});
    if (dot(cross(t[1] - t[0], t[2] - t[0]), facing) < 0) std::swap(t[1], t[2]);
    facing = facing + cross(t[1] - t[0], t[2] - t[0]);
  }
  Patch patch;
  for (const auto& [edge, count] : uses) {
    if (count == 1) patch.edges.push_back({sheet.vertices[edge.first], sheet.vertices[edge.second]});
  }
  measure_patch(patch, triangles);
  if (patch.normal.z < 0) patch.normal = patch.normal * -1;
  return patch;
}

double Patch::warp() const {
  double furthest = 0;
  for (const auto& edge : edges) {
    for (const Double3& end : edge) furthest = std::max(furthest, std::abs(dot(end - centre, normal)));
  }
  return furthest;
}

double Patch::diameter() const {
  double perimeter = 0;
  for (const auto& [from, to] : edges) perimeter += length(to - from);
  return 4 * area / perimeter;
}

bool Patch::is_near(Double3 point, double tolerance) const {
  return std::abs(dot(point - centre, normal)) <= tolerance && std::ranges::any_of(edges, [&](const auto& edge) {
           return length(edge[0] - centre) >= length(point - centre);
         });
}

}  // namespace dynascope::fluid
