#include "sim/base/mesh_cells.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "kernels/core/extent.h"
#include "sim/base/mesh_topology.h"
#include "sim/base/parallel.h"

namespace dynascope {
namespace {

struct Shell {
  std::vector<int> triangles;
  Extent box;
  std::array<Double3, 6> extremes;  // its lowest and highest vertex along each axis
  std::uint64_t edge_hash = 0;      // the exclusive or of its edges' hashes, which cancel if each has two sides
  int depth = 0;

  void reach(Double3 p) {
    for (int axis = 0; axis < 3; ++axis) {
      if (p[axis] < box.low[axis]) extremes[axis] = p;
      if (p[axis] > box.high[axis]) extremes[3 + axis] = p;
    }
    box.merge({p, p});
  }
  // These two leave `triangles` alone.
  void add(const Mesh& mesh, int triangle) {
    const std::array<int, 3>& corners = mesh.triangles[triangle];
    for (int k = 0; k < 3; ++k) {
      const std::array edge{std::min(corners[k], corners[(k + 1) % 3]), std::max(corners[k], corners[(k + 1) % 3])};
      edge_hash ^= XXH3_64bits(edge.data(), sizeof(edge));
      reach(mesh.vertices[corners[k]]);
    }
  }
  void merge(const Shell& other) {
    edge_hash ^= other.edge_hash;
    for (int k = 0; k < 6; ++k) {
      const int axis = k % 3;
      if (k < 3 ? other.box.low[axis] < box.low[axis] : other.box.high[axis] > box.high[axis])
        extremes[k] = other.extremes[k];
    }
    box.merge(other.box);
  }

  [[nodiscard]] bool may_contain(const Shell& other) const {
    const Double3 margin = lower_corner(other.box.low - box.low, box.high - other.box.high);
    return edge_hash == 0 && margin.x > 0 && margin.y > 0 && margin.z > 0;
  }
};

struct TestPoint {
  Double3 position;
  Shell* shell;
  bool is_inside = false;
};

// Rays go up in these coordinates, so that they miss the edges of meshes that follow the axes.
Double3 sheared(Double3 p) { return {p.x + 0.0137163 * p.z, p.y + 0.0291837 * p.z, p.z}; }

// A point is inside if an odd number of triangles lie above it. The points are sorted by x.
void find_inside(const Mesh& mesh, const Shell& shell, std::vector<TestPoint>& points) {
  const auto x_of = [](const TestPoint& point) { return point.position.x; };
  for (const int triangle : shell.triangles) {
    const auto [i, j, k] = mesh.triangles[triangle];
    const Double3 a = sheared(mesh.vertices[i]);
    const Double3 b = sheared(mesh.vertices[j]);
    const Double3 c = sheared(mesh.vertices[k]);
    const auto [left, right] = std::minmax({a.x, b.x, c.x});
    for (auto point = std::ranges::lower_bound(points, left, {}, x_of); point != points.end() && x_of(*point) <= right;
         ++point) {
      const Double3 p = point->position;
      const Double3 areas{cross(b - p, c - p).z, cross(c - p, a - p).z, cross(a - p, b - p).z};
      const Double3 weights = areas * (1 / (areas.x + areas.y + areas.z));
      if (weights.x > 0 && weights.y > 0 && weights.z > 0 && dot(weights, {a.z, b.z, c.z}) > p.z)
        point->is_inside = !point->is_inside;
    }
  }
}

// A shell's depth is the number of closed shells that contain its extreme vertices and a sample of the others.
void find_depths(const Mesh& mesh, std::vector<Shell>& shells) {
  constexpr std::size_t kSamples = 64;
  std::vector<Shell*> from_left(shells.size());
  std::ranges::transform(shells, from_left.begin(), [](Shell& shell) { return &shell; });
  const auto left_of = [](const Shell* shell) { return shell->box.low.x; };
  std::ranges::sort(from_left, {}, left_of);
  for (const Shell& outer : shells) {
    std::vector<TestPoint> points;
    std::vector<Shell*> candidates;
    for (auto next = std::ranges::upper_bound(from_left, outer.box.low.x, {}, left_of);
         outer.edge_hash == 0 && next != from_left.end() && left_of(*next) < outer.box.high.x; ++next) {
      Shell* inner = *next;
      if (!outer.may_contain(*inner)) continue;
      candidates.push_back(inner);
      for (const Double3& p : inner->extremes) points.push_back({sheared(p), inner});
      for (std::size_t t = 0; t < inner->triangles.size(); t += inner->triangles.size() / kSamples + 1)
        points.push_back({sheared(mesh.vertices[mesh.triangles[inner->triangles[t]][t % 3]]), inner});
    }
    if (candidates.empty()) continue;
    std::ranges::sort(points, {}, [](const TestPoint& point) { return point.position.x; });
    find_inside(mesh, outer, points);
    std::vector<Shell*> escaping;
    for (const TestPoint& point : points) {
      if (!point.is_inside) escaping.push_back(point.shell);
    }
    std::ranges::sort(escaping);
    for (Shell* inner : candidates) inner->depth += std::ranges::binary_search(escaping, inner) ? 0 : 1;
  }
}

}  // namespace

mesh::Shape shape_of(const Mesh& mesh, Double3 centre, double scale) {
  const std::vector<int> pieces = connected_pieces(mesh);
  std::vector<std::vector<int>> members(pieces.empty() ? 0 : std::ranges::max(pieces) + 1);
  if (members.size() == 1) members[0].reserve(pieces.size());
  for (int i = 0; i < std::ssize(pieces); ++i) members[pieces[i]].push_back(i);
  std::vector<Shell> shells;
  for (std::vector<int>& triangles : members) {
    shells.push_back(
        parallel_reduce<Shell>(std::ssize(triangles), [&](Index i, Shell& shell) { shell.add(mesh, triangles[i]); }));
    shells.back().triangles = std::move(triangles);
  }
  find_depths(mesh, shells);
  mesh::Shape shape{
      .vertices = parallel_map(std::ssize(mesh.vertices), [&](Index i) { return (mesh.vertices[i] - centre) * scale; }),
      .triangles = parallel_map(std::ssize(pieces), [&](Index i) { return std::bit_cast<Int3>(mesh.triangles[i]); }),
      .bodies = std::vector<std::uint16_t>(pieces.size()),
      .is_closed = std::ranges::all_of(shells, [](const Shell& shell) { return shell.edge_hash == 0; })};
  if (std::ranges::all_of(shells, [](const Shell& shell) { return shell.depth == 0; })) return shape;
  shape.depths = parallel_map(std::ssize(pieces), [&](Index i) { return shells[pieces[i]].depth; });
  return shape;
}

MeshCells::MeshCells(const mesh::Shape& shape, Int3 cells, Double3 origin) : voxeliser_(executor_, {.cells = cells}) {
  voxeliser_.set_shape(shape);
  voxeliser_.voxelise(std::array{Pose{{}, origin}}, {});
}

}  // namespace dynascope
