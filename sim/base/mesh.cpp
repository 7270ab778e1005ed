#include "sim/base/mesh.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>

#include "kernels/core/extent.h"
#include "kernels/mesh/rigid_motion.h"
#include "sim/base/parallel.h"

namespace dynascope {

using std::numbers::pi;

namespace {

template <class Place>
Box placed_bounds(const std::vector<Double3>& points, const Place& place) {
  if (points.empty()) return {};
  const auto [low, high] = parallel_reduce<Extent>(std::ssize(points), [&](Index i, Extent& extent) {
    const Double3 p = place(points[i]);
    extent.merge({p, p});
  });
  return {low, high};
}

}  // namespace

Box bounds_of(const std::vector<Double3>& points) { return placed_bounds(points, std::identity()); }

Box Mesh::bounds(const Pose& pose) const {
  return placed_bounds(vertices, [&](Double3 p) { return pose.to_world(p); });
}

double Mesh::area() const {
  return parallel_sum(std::ssize(triangles), [&](Index i) { return length(area_vector(i)); });
}

void Mesh::move_vertices(const std::function<Double3(Double3)>& move) {
  parallel_for(std::ssize(vertices), [&](Index i) { vertices[i] = move(vertices[i]); });
}

void Mesh::place(const Pose& pose) {
  move_vertices([&](Double3 p) { return pose.to_world(p); });
}

// The vertices are numbered in the order of their first use.
void Mesh::weld() {
  const std::vector<int> twin = first_equals(static_cast<int>(vertices.size()), [&](Index i) {
    return std::bit_cast<std::array<std::uint64_t, 3>>(vertices[i] + Double3{});  // -0 becomes 0
  });
  const auto has_collapsed = [&](const std::array<int, 3>& t) {
    return twin[t[0]] == twin[t[1]] || twin[t[1]] == twin[t[2]] || twin[t[2]] == twin[t[0]];
  };
  const Index first = parallel_find(std::ssize(triangles), [&](Index i) { return has_collapsed(triangles[i]); });
  triangles.erase(std::remove_if(triangles.begin() + first, triangles.end(), has_collapsed), triangles.end());

  const Index corners = 3 * std::ssize(triangles);
  const auto vertex_at = [&](Index corner) -> int& { return triangles[corner / 3][corner % 3]; };
  // Each vertex's first corner, and later its number.
  std::vector<int> marks = large_vector(vertices.size(), std::numeric_limits<int>::max());
  parallel_for(corners, [&](Index corner) {
    int& mark = marks[twin[vertex_at(corner)]];
    if (corner < atomic_read(mark)) atomic_min(mark, static_cast<int>(corner));
  });
  const std::vector<int> used = parallel_collect<int>(corners, [&](Index corner, std::vector<int>& found) {
    if (marks[twin[vertex_at(corner)]] == corner) found.push_back(vertex_at(corner));
  });
  vertices = parallel_map(std::ssize(used), [&](Index i) {
    marks[twin[used[i]]] = static_cast<int>(i);
    return vertices[used[i]];
  });
  parallel_for(corners, [&](Index corner) { vertex_at(corner) = marks[twin[vertex_at(corner)]]; });
}

void Mesh::add_polygon(std::vector<int> corners) {
  Double3 normal;
  for (std::size_t i = 2; i < corners.size(); ++i) {
    normal =
        normal + cross(vertices[corners[i - 1]] - vertices[corners[0]], vertices[corners[i]] - vertices[corners[0]]);
  }
  const auto turn = [&](int a, int b, int c) {
    return dot(normal, cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
  };
  // Clips ears. A polygon that crosses itself may have none, and then gets a fan.
  std::size_t misses = 0;
  for (std::size_t i = 1; corners.size() >= 3; i %= corners.size()) {
    const std::size_t count = corners.size();
    const int a = corners[(i + count - 1) % count];
    const int b = corners[i];
    const int c = corners[(i + 1) % count];
    const auto blocks = [&](int p) {
      return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
    };
    if (count == 3 || misses >= count || (turn(a, b, c) > 0 && std::ranges::none_of(corners, blocks))) {
      triangles.push_back({a, b, c});
      corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(i));
      if (misses < count) misses = 0;
    } else {
      ++misses;
      ++i;
    }
  }
}

void Mesh::add_surface(int u_steps, int v_steps, const std::function<Double3(double, double)>& point) {
  const auto first = static_cast<int>(vertices.size());
  for (int i = 0; i <= u_steps; ++i) {
    for (int j = 0; j <= v_steps; ++j) {
      // Rounding closes the seams, where sin(2 pi) is not quite zero.
      const Double3 p = point(static_cast<double>(i) / u_steps, static_cast<double>(j) / v_steps) * 0x1p30;
      vertices.push_back(Double3{std::round(p.x), std::round(p.y), std::round(p.z)} * 0x1p-30);
      if (i == u_steps || j == v_steps) continue;
      const int here = first + i * (v_steps + 1) + j;
      triangles.push_back({here, here + v_steps + 1, here + v_steps + 2});
      triangles.push_back({here, here + v_steps + 2, here + 1});
    }
  }
}

void Mesh::add_sphere(Double3 centre, double radius) {
  add_surface(48, 96, [&](double u, double v) {
    const double ring = std::sin(pi * u);
    return centre + Double3{ring * std::cos(2 * pi * v), ring * std::sin(2 * pi * v), std::cos(pi * u)} * radius;
  });
}

Mesh Mesh::clone() const {
  Mesh copy;
  copy.append(*this);
  return copy;
}

void Mesh::append(const Mesh& other) {
  const auto first = static_cast<int>(vertices.size());
  if (first == 0) {
    reserve_in_parallel(vertices, other.vertices.size());
    reserve_in_parallel(triangles, other.triangles.size());
  }
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  const auto added = triangles.insert(triangles.end(), other.triangles.begin(), other.triangles.end());
  parallel_for(first > 0 ? std::ssize(other.triangles) : 0, [&](Index i) {
    for (int& corner : added[i]) corner += first;
  });
}

void Mesh::add_box(const Box& box) {
  for (int face = 0; face < 6; ++face) {
    add_surface(1, 1, [&](double u, double v) {
      const int axis = face / 2;
      const bool high = face % 2 == 1;
      Double3 p;
      p[axis] = high ? 1 : 0;
      p[(axis + 1) % 3] = high ? u : v;
      p[(axis + 2) % 3] = high ? v : u;
      return box.low + Double3{p.x * box.size().x, p.y * box.size().y, p.z * box.size().z};
    });
  }
}

void Mesh::add_cylinder(Double3 centre, Double3 half_axis, double radius) {
  const Double3 along = half_axis * (1 / length(half_axis));
  Double3 across = cross(along, std::abs(along.x) < 0.9 ? Double3{1, 0, 0} : Double3{0, 1, 0});
  across = across * (radius / length(across));
  add_surface(3, 96, [&](double u, double v) {
    const Double3 rim = across * std::cos(2 * pi * v) + cross(along, across) * std::sin(2 * pi * v);
    return centre + half_axis * (u < 0.5 ? 1 : -1) + rim * (u > 0 && u < 1 ? 1 : 0);
  });
}

}  // namespace dynascope
