// Seeded sets of points and segments that are hard on geometry.
#pragma once

#include <array>
#include <numbers>
#include <random>
#include <string_view>
#include <vector>

#include "kernels/core/network.h"

namespace dynascope {

constexpr std::array<std::string_view, 10> kPointSets = {"uniform",    "lattice",   "fine lattice", "cocircular",
                                                         "round",      "collinear", "coplanar",     "duplicated",
                                                         "far offset", "wide range"};

inline std::vector<Double3> point_set(std::string_view kind, int count, int dimensions, std::mt19937& random) {
  const auto real = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  const auto whole = [&](int below) { return static_cast<double>(random() % below); };
  const int side = 2 + static_cast<int>(std::pow(count, 1.0 / dimensions));
  // 5525 = 5² · 13 · 17, so its circle has 180 whole points.
  std::vector<Double3> on_circle;
  for (int x = -5525; x <= 5525 && kind == "cocircular"; ++x) {
    const double y = std::sqrt(5525.0 * 5525 - x * x);
    if (y == std::floor(y)) on_circle.insert(on_circle.end(), {{1.0 * x, y}, {1.0 * x, -y}});
  }
  const bool has_stray = random() % 2 == 0;
  std::vector<Double3> points;
  for (int i = 0; i < count; ++i) {
    Double3 p{real(), real(), dimensions == 3 ? real() : 0};
    const Double3 cell{whole(side), whole(side), whole(side)};
    if (kind == "lattice") p = cell;
    if (kind == "fine lattice") p = cell * 0.1;
    if (kind == "cocircular") p = on_circle[random() % on_circle.size()] + Double3{0, 0, whole(2)};
    if (kind == "round") p = p * (1 / length(p));
    if (kind == "collinear" && !(has_stray && i == 1)) p = Double3{3, -2, 5} * whole(2 * count);
    if (kind == "coplanar" && !(has_stray && i == 1)) p = {cell.x, cell.y, cell.x - 2 * cell.y};
    if (kind == "duplicated" && i > 2 && random() % 4 != 0) p = points[random() % i];
    if (kind == "far offset") p = Double3{612000, 5340000, 300} + cell * 0.01;
    if (kind == "wide range")
      p = {p.x * std::pow(10, 40 * real()), p.y * std::pow(10, 40 * real()), p.z * std::pow(10, 40 * real())};
    points.push_back({p.x, p.y, dimensions == 3 ? p.z : 0});
  }
  return points;
}

inline std::vector<Segment> random_segments(int count, int points, std::mt19937& random) {
  std::vector<Segment> segments(count);
  for (Segment& segment : segments)
    segment = {static_cast<int>(random() % points), static_cast<int>(random() % points)};
  return segments;
}

}  // namespace dynascope
