#include "benchmarks/large_inputs.h"

#include <numbers>
#include <random>

#include "sim/base/binary.h"

namespace dynascope {
namespace {

using std::numbers::pi;

template <class T>
void put_at(std::string& bytes, std::size_t offset, const T& value) {
  bytes.replace(offset, sizeof(T), bytes_of(value));
}

int steps_for(Index triangles) { return static_cast<int>(std::sqrt(static_cast<double>(triangles) / 4)); }

}  // namespace

Mesh rippled_ball(Index triangles) {
  Mesh mesh;
  mesh.add_surface(steps_for(triangles) + 1, 2 * steps_for(triangles), [](double u, double v) {
    const double ring = std::sin(pi * u);
    return Double3{ring * std::cos(2 * pi * v), ring * std::sin(2 * pi * v), std::cos(pi * u)} *
           (1 + 0.1 * ring * std::sin(12 * pi * u) * std::sin(24 * pi * v));
  });
  mesh.weld();
  return mesh;
}

Mesh corrugated_bend(Index triangles) {
  Mesh mesh;
  mesh.add_surface(2 * steps_for(triangles) + 2, steps_for(triangles), [](double u, double v) {
    const double bore = 10 + 0.5 * std::sin(30 * pi * u);
    const double reach = 60 + bore * std::cos(2 * pi * v);
    return Double3{reach * std::cos(pi / 2 * u), reach * std::sin(pi / 2 * u), bore * std::sin(2 * pi * v)};
  });
  mesh.weld();
  return mesh;
}

std::string as_binary_stl(const Mesh& mesh) {
  constexpr std::size_t kHeader = 84;
  constexpr std::size_t kTriangle = 50;
  std::string bytes(kHeader + kTriangle * mesh.triangles.size(), '\0');
  put_at(bytes, kHeader - 4, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (std::size_t i = 0; i < 3 * mesh.triangles.size(); ++i) {
    put_at(bytes, kHeader + i / 3 * kTriangle + (1 + i % 3) * sizeof(Float3),
           mesh.vertices[mesh.triangles[i / 3][i % 3]].as<float>());
  }
  return bytes;
}

std::string survey_as_las(int points) {
  constexpr std::uint16_t kHeader = 227;
  constexpr std::uint16_t kPoint = 34;
  std::string bytes(kHeader + std::size_t{kPoint} * points, '\0');
  bytes.replace(0, 4, "LASF");
  put_at(bytes, 24, std::array<std::uint8_t, 2>{1, 2});
  put_at(bytes, 94, kHeader);
  put_at(bytes, 96, std::uint32_t{kHeader});
  put_at(bytes, 104, std::uint8_t{3});
  put_at(bytes, 105, kPoint);
  put_at(bytes, 107, points);
  put_at(bytes, 131, std::array{0.001, 0.001, 0.001, 612000.0, 5340000.0, 0.0});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): each run must have the same file
  std::uniform_real_distribution<double> place(0, 2000);
  for (std::size_t i = 0; i < static_cast<std::size_t>(points); ++i) {
    const double x = place(random);
    const double y = place(random);
    const double z = 300 + 40 * std::sin(x / 170) * std::cos(y / 230) + 6 * std::sin((x + y) / 31);
    put_at(bytes, kHeader + i * kPoint, (Double3{x, y, z} * 1000).as<int>());
    put_at(bytes, kHeader + i * kPoint + 15, static_cast<std::uint8_t>(i % 1000 == 0 ? 7 : 2));
  }
  return bytes;
}

}  // namespace dynascope
