#include "sim/models/fluid/mesh_measures.h"

#include <algorithm>
#include <unordered_map>

#include "sim/base/mesh_topology.h"
#include "sim/base/parallel.h"

namespace dynascope::fluid {
namespace {

bool overlap(const Box& a, const Box& b) {
  const Double3 shared = lower_corner(a.high, b.high) - upper_corner(a.low, b.low);
  return shared.x >= 0 && shared.y >= 0 && shared.z >= 0;
}

Box joined(const Box& a, const Box& b) { return {lower_corner(a.low, b.low), upper_corner(a.high, b.high)}; }

std::vector<Double3> middle_sections(const Mesh& mesh) {
  const Double3 middle = mesh.bounds().centre();
  return parallel_collect<Double3>(std::ssize(mesh.triangles), [&](Index i, std::vector<Double3>& ends) {
    const std::array<int, 3>& triangle = mesh.triangles[i];
    for (int axis = 0; axis < 3; ++axis) {
      // A plane cuts two of a triangle's edges, or none.
      for (int k = 0; k < 3; ++k) {
        const Double3 a = mesh.vertices[triangle[k]];
        const Double3 b = mesh.vertices[triangle[(k + 1) % 3]];
        if ((a[axis] < middle[axis]) != (b[axis] < middle[axis]))
          ends.push_back(a + (b - a) * ((middle[axis] - a[axis]) / (b[axis] - a[axis])));
      }
    }
  });
}

}  // namespace

double projected_area(const Mesh& mesh, int axis) {
  constexpr int kPixels = 1024;
  const auto seen = [&](Double3 p) { return Double3{0, p[(axis + 1) % 3], p[(axis + 2) % 3]}; };
  const Box box = mesh.bounds();
  const Double3 size = seen(box.size());
  if (size.y == 0 || size.z == 0) return 0;
  std::vector<char> covered(std::size_t{kPixels} * kPixels);
  parallel_for(std::ssize(mesh.triangles), [&](Index i) {
    std::array<Double3, 3> p;
    for (int k = 0; k < 3; ++k) {
      const Double3 offset = seen(mesh.vertices[mesh.triangles[i][k]] - box.low);
      p[k] = {0, offset.y / size.y * kPixels - 0.5, offset.z / size.z * kPixels - 0.5};
    }
    std::ranges::sort(p, {}, &Double3::z);
    const auto edge_at = [](Double3 a, Double3 b, int row) { return a.y + (b.y - a.y) * (row - a.z) / (b.z - a.z); };
    for (auto row = static_cast<int>(std::ceil(p[0].z)); row < p[2].z; ++row) {
      const double one = edge_at(p[0], p[2], row);
      const double other = row < p[1].z ? edge_at(p[0], p[1], row) : edge_at(p[1], p[2], row);
      for (auto column = static_cast<int>(std::ceil(std::min(one, other))); column < std::max(one, other); ++column)
        atomic_write<char>(covered[Index{row} * kPixels + column], 1);
    }
  });
  return static_cast<double>(std::ranges::count(covered, 1)) * size.y * size.z / (kPixels * kPixels);
}

std::vector<std::uint8_t> separate_bodies(const Mesh& mesh, int max_bodies) {
  constexpr int kMaxPieces = 2000;
  const std::vector<int> pieces = connected_pieces(mesh);
  std::vector<std::uint8_t> bodies(pieces.size());
  if (const int last = pieces.empty() ? 0 : std::ranges::max(pieces); last == 0 || last >= kMaxPieces) return bodies;
  std::vector<Box> boxes;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (const int corner : mesh.triangles[i]) {
      const Box point{mesh.vertices[corner], mesh.vertices[corner]};
      if (pieces[i] == std::ssize(boxes)) boxes.push_back(point);
      boxes[pieces[i]] = joined(boxes[pieces[i]], point);
    }
  }
  std::vector<Box> groups;
  for (Box box : boxes) {
    for (auto other = groups.begin(); other != groups.end();) {
      if (!overlap(box, *other)) {
        ++other;
        continue;
      }
      box = joined(box, *other);
      groups.erase(other);
      other = groups.begin();
    }
    groups.push_back(box);
  }
  std::ranges::stable_sort(groups, {}, [](const Box& box) { return std::tuple(box.low.x, box.low.y, box.low.z); });
  std::vector<std::uint8_t> of_piece(boxes.size());
  std::ranges::transform(boxes, of_piece.begin(), [&](const Box& box) {
    const auto group = std::ranges::find_if(groups, [&](const Box& other) { return overlap(box, other); });
    return static_cast<std::uint8_t>(std::min<Index>(group - groups.begin(), max_bodies - 1));
  });
  std::ranges::transform(pieces, bodies.begin(), [&](int piece) { return of_piece[piece]; });
  return bodies;
}

std::vector<Double3> centroids(const Mesh& mesh, const std::vector<std::uint8_t>& groups) {
  using Sums = std::vector<std::pair<Double3, double>>;  // of moments and of areas
  const Sums sums = parallel_reduce(
      std::ssize(groups), Sums(std::ranges::max(groups) + 1),
      [&](Index i, Sums& own) {
        auto& [moment, total] = own[groups[i]];
        const double area = length(mesh.area_vector(i));
        for (const int corner : mesh.triangles[i]) moment = moment + mesh.vertices[corner] * (area / 3);
        total += area;
      },
      [](Sums& all, const Sums& more) {
        for (std::size_t i = 0; i < all.size(); ++i)
          all[i] = {all[i].first + more[i].first, all[i].second + more[i].second};
      });
  std::vector<Double3> centres;
  for (const auto& [moment, area] : sums) centres.push_back(moment * (area > 0 ? 1 / area : 0));
  return centres;
}

Mesh refined(Mesh mesh, double longest, std::size_t max_triangles) {
  std::vector<std::array<int, 3>> done;
  // Every edge over a limit is halved before the limit falls, so neighbours agree however early this stops.
  for (int halvings = std::ilogb(length(mesh.bounds().size()) / longest); halvings >= 0; --halvings) {
    if (4 * mesh.triangles.size() > max_triangles) break;
    const double limit = std::ldexp(longest, halvings);
    std::unordered_map<Index, int> middles;
    while (!mesh.triangles.empty()) {
      std::array<int, 3> t = mesh.triangles.back();
      mesh.triangles.pop_back();
      const auto side = [&](int k) { return length(mesh.vertices[t[(k + 1) % 3]] - mesh.vertices[t[k]]); };
      const int first = std::ranges::max({0, 1, 2}, {}, side);
      if (side(first) <= limit) {
        done.push_back(t);
        continue;
      }
      std::ranges::rotate(t, t.begin() + first);
      const Index key = (Index{std::min(t[0], t[1])} << 32U) + std::max(t[0], t[1]);
      const auto [middle, is_new] = middles.try_emplace(key, static_cast<int>(mesh.vertices.size()));
      if (is_new) mesh.vertices.push_back((mesh.vertices[t[0]] + mesh.vertices[t[1]]) * 0.5);
      mesh.triangles.push_back({t[0], middle->second, t[2]});
      mesh.triangles.push_back({middle->second, t[1], t[2]});
    }
    std::swap(mesh.triangles, done);
  }
  return mesh;
}

std::vector<Float3> outward_normals(const Mesh& mesh) {
  const std::vector<int> pieces = connected_pieces(mesh);
  std::vector<double> volumes(mesh.triangles.size());
  for (Index i = 0; i < std::ssize(pieces); ++i)
    volumes[pieces[i]] += dot(mesh.area_vector(i), mesh.vertices[mesh.triangles[i][0]]);
  std::vector<Double3> sums(mesh.vertices.size());
  for (Index i = 0; i < std::ssize(pieces); ++i) {
    const Double3 outward = mesh.area_vector(i) * (volumes[pieces[i]] < 0 ? -1 : 1);
    // A triangle that is wound against its neighbours must not cancel them.
    for (const int corner : mesh.triangles[i]) {
      const bool opposes = dot(sums[corner], outward) < -0.999 * length(sums[corner]) * length(outward);
      sums[corner] = sums[corner] + outward * (opposes ? -1 : 1);
    }
  }
  std::vector<Float3> normals(sums.size());
  std::ranges::transform(sums, normals.begin(),
                         [](Double3 sum) { return (sum * (length(sum) > 0 ? 1 / length(sum) : 0)).as<float>(); });
  return normals;
}

std::vector<Double3> outline(const Mesh& mesh) {
  constexpr double kSmoothCosine = 0.87;
  const MeshSides sides(mesh);
  const std::vector<Double3> ends =
      parallel_collect<Double3>(sides.count(), [&](Index side, std::vector<Double3>& found) {
        if (sides.opposite(side) > side) return;
        if (sides.opposite(side) >= 0) {
          const Double3 one = mesh.area_vector(side / 3);
          const Double3 other = mesh.area_vector(sides.beyond(side));
          if (std::abs(dot(one, other)) >= kSmoothCosine * length(one) * length(other)) return;
        }
        found.insert(found.end(), {mesh.vertices[sides.ends(side).first], mesh.vertices[sides.ends(side).second]});
      });
  return ends.empty() ? middle_sections(mesh) : ends;
}

}  // namespace dynascope::fluid
