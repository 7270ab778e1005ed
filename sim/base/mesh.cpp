#include "sim/base/mesh.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>

namespace dynascope {

using std::numbers::pi;

Box Mesh::bounds() const {
  if (vertices.empty()) return {};
  return {std::accumulate(vertices.begin(), vertices.end(), vertices[0],
                          [](Double3 a, Double3 b) { return lower_corner(a, b); }),
          std::accumulate(vertices.begin(), vertices.end(), vertices[0],
                          [](Double3 a, Double3 b) { return upper_corner(a, b); })};
}

double Mesh::area() const {
  double total = 0;
  for (const auto& [a, b, c] : triangles)
    total += length(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])) / 2;
  return total;
}

void Mesh::weld() {
  std::vector<int> order(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::tie(vertices[i].x, vertices[i].y, vertices[i].z); });
  std::vector<int> twin(vertices.size());
  for (std::size_t k = 0; k < order.size(); ++k) {
    twin[order[k]] = k > 0 && vertices[order[k]] == vertices[order[k - 1]] ? twin[order[k - 1]] : order[k];
  }
  std::erase_if(triangles, [&](const auto& t) {
    return twin[t[0]] == twin[t[1]] || twin[t[1]] == twin[t[2]] || twin[t[2]] == twin[t[0]];
  });
  std::vector<int> renumbered(vertices.size(), -1);
  std::vector<Double3> kept;
  for (auto& triangle : triangles) {
    for (int& corner : triangle) {
      int& number = renumbered[twin[corner]];
      if (number < 0) {
        number = static_cast<int>(kept.size());
        kept.push_back(vertices[corner]);
      }
      corner = number;
    }
  }
  vertices = std::move(kept);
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

void Mesh::append(const Mesh& other) {
  const auto first = static_cast<int>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.triangles) triangles.push_back({first + a, first + b, first + c});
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
