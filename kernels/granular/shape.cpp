#include "kernels/granular/shape.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include "kernels/core/error.h"
#include "kernels/geometry/hull_3d.h"

namespace dynascope::granular {
namespace {

constexpr double kBallVolume = 4 * std::numbers::pi / 3;

struct ConvexHull {
  explicit ConvexHull(std::vector<Double3> given) : points(std::move(given)) {
    for (Double3& p : points)
      p = {geometry::as_coordinate(p.x), geometry::as_coordinate(p.y), geometry::as_coordinate(p.z)};
    Executor cpu(Backend::Cpu, 1);
    geometry::ConvexHull3d hull(cpu);
    geometry::IndexedMesh figure(cpu);
    hull.start({points.data(), std::ssize(points)});
    hull.finish();
    hull.collect(figure);
    if (figure.dimensions < 3) throw InputError("a grain's shape is flat, so it has no volume. Use a solid shape");
    triangles = figure.triangles.to_host();
    for (const auto& [a, b, c] : triangles) {
      const double part = dot(points[a] - points[0], cross(points[b] - points[0], points[c] - points[0])) / 6;
      volume += part;
      centre = centre + (points[0] + points[a] + points[b] + points[c]) * (part / 4);
    }
    centre = centre * (1 / volume);
  }

  [[nodiscard]] Double3 normal(Int3 t) const {
    const Double3 n = cross(points[t.y] - points[t.x], points[t.z] - points[t.x]);
    return n * (1 / length(n));
  }
  [[nodiscard]] std::vector<Double3> corners() const {
    std::set<int> used;
    for (const auto& [a, b, c] : triangles) used.insert({a, b, c});
    std::vector<Double3> found(used.size());
    std::ranges::transform(used, found.begin(), [&](int i) { return points[i]; });
    return found;
  }

  std::vector<Double3> points;
  std::vector<Int3> triangles;
  double volume = 0;
  Double3 centre;
};

// Starts from one face and the corner furthest from it, and greedily adds the corner that is furthest outside.
ConvexHull simplified(const ConvexHull& whole) {
  const std::vector<Double3> all = whole.corners();
  if (all.size() <= kMaxHullCorners) return ConvexHull(all);
  const Int3 base = whole.triangles[0];
  std::vector<Double3> kept = {whole.points[base.x], whole.points[base.y], whole.points[base.z]};
  kept.push_back(std::ranges::min(all, {}, [&](Double3 p) { return dot(whole.normal(base), p); }));
  ConvexHull body(kept);
  for (int round = 0; round < 4 * kMaxHullCorners && body.corners().size() < kMaxHullCorners; ++round) {
    kept = body.corners();
    // The first face was arbitrary, so two of its corners are dropped once there are enough others.
    if (round == 12) kept.erase(kept.begin(), kept.begin() + 2);
    kept.push_back(std::ranges::max(all, {}, [&](Double3 p) {
      double outside = -HUGE_VAL;
      for (const Int3 t : body.triangles) outside = std::max(outside, dot(body.normal(t), p - body.points[t.x]));
      return outside;
    }));
    body = ConvexHull(kept);
  }
  return ConvexHull(body.corners());
}

// Summed over tetrahedra with their apex at the centre of mass.
Matrix<double> inertia_of(const ConvexHull& body) {
  std::array<Double3, 3> moments{};
  for (const auto& [a, b, c] : body.triangles) {
    const auto [p, q, r] = std::array{body.points[a], body.points[b], body.points[c]};
    const double weight = dot(p, cross(q, r)) / 120 / body.volume;
    for (int axis = 0; axis < 3; ++axis) {
      for (const Double3 v : {p, q, r, p + q + r}) moments.at(axis) = moments.at(axis) + v * (v[axis] * weight);
    }
  }
  const double trace = moments[0].x + moments[1].y + moments[2].z;
  return {Double3{trace, 0, 0} - moments[0], Double3{0, trace, 0} - moments[1], Double3{0, 0, trace} - moments[2]};
}

}  // namespace

Shape::Shape() : volume(kBallVolume), inertia{{0.4, 0, 0}, {0, 0.4, 0}, {0, 0, 0.4}} {}

double Shape::equivalent_radius() const { return std::cbrt(volume / kBallVolume); }

Shape::Shape(std::span<const Double3> points) {
  const ConvexHull whole({points.begin(), points.end()});
  ConvexHull body = simplified(whole);
  volume_kept = body.volume / whole.volume;
  double given_radius = 0;
  for (const Double3& p : body.points) given_radius = std::max(given_radius, length(p - body.centre));
  for (Double3& p : body.points) corners.push_back((p = (p - body.centre) * (1 / given_radius)).as<float>());
  volume = body.volume /= given_radius * given_radius * given_radius;
  inertia = inertia_of(body);

  // Triangles that are coplanar, to within the rounding of a file's numbers, are merged into one face.
  std::vector<Double3> normals;
  std::map<std::pair<int, int>, int> face_of;
  for (const Int3 t : body.triangles) {
    const auto same = std::ranges::find_if(normals, [&](Double3 n) { return length(n - body.normal(t)) < 2e-5; });
    const auto face = static_cast<int>(same - normals.begin());
    if (same == normals.end()) normals.push_back(body.normal(t));
    for (int k = 0; k < 3; ++k) face_of[{t[k], t[(k + 1) % 3]}] = face;
  }
  std::vector<std::map<int, int>> outlines(normals.size());
  for (const auto& [ends, face] : face_of) {
    const int other = face_of.at({ends.second, ends.first});
    if (other != face) outlines[face].insert(ends);
    if (other <= face) continue;
    const Double3 side = body.points[ends.second] - body.points[ends.first];
    const Double3 along = side * (1 / length(side));
    edges.push_back({corners[ends.first],
                     along.as<float>(),
                     static_cast<float>(length(side)),
                     {normals[face].as<float>(), normals[other].as<float>()},
                     {cross(normals[face], along).as<float>(), cross(along, normals[other]).as<float>()}});
  }
  for (std::size_t face = 0; face < normals.size(); ++face) {
    int at = outlines[face].begin()->first;
    const double offset = dot(normals[face], body.points[at]);
    inner_radius = std::min(inner_radius, offset);
    faces.push_back({normals[face].as<float>(), static_cast<float>(offset), static_cast<int>(loops.size()),
                     static_cast<int>(outlines[face].size())});
    for (std::size_t k = 0; k < outlines[face].size(); ++k)
      loops.push_back(corners[std::exchange(at, outlines[face].at(at))]);
  }
  if (inner_radius < 0.02)
    throw InputError("a grain's shape is almost flat: it is over 50 times as wide as it is thick. Use a thicker shape");
}

}  // namespace dynascope::granular
