// Generated clouds. A point is a function of the seed and its number, so raising the count keeps the earlier points of
// the random kinds.
#pragma once

#include "kernels/core/network.h"
#include "kernels/core/random.h"
#include "kernels/geometry/predicates.h"

namespace dynascope::geometry {

// In the order of the parameter's choices.
enum class Generator : std::uint8_t { Uniform, Gaussian, Ring, Grid, Sphere, Ball, Clusters, Islands };

// Every kind lies within about -0.5 to 0.5 before it is scaled and moved.
struct PointGenerator {
  static constexpr double kTurn = 4 * elementary::kHalfPi;
  static constexpr int kIslands = 12;  // each is one loop of consecutive points

  Generator generator;
  int dimensions;
  int count;
  int side;  // of a grid, in points
  std::uint64_t seed;
  double size;
  Double3 centre;
  double ring_width;
  double relief;
  double swirl;  // the angle that the middle has turned through

  HOST_DEVICE static Double3 on_circle(double turns) {
    return {elementary::turned_sine(kTurn * turns, 1.0), elementary::turned_sine(kTurn * turns, 0.0)};
  }
  [[nodiscard]] HOST_DEVICE RandomWords words(Stream stream, int draw_number, int id) const {
    return draw(seed, stream, draw_number, id);
  }
  [[nodiscard]] HOST_DEVICE Double3 in_box(Stream stream, int id) const {
    const RandomWords first = words(stream, 0, id);
    return {first.precise(0) - 0.5, first.precise(1) - 0.5,
            dimensions == 3 ? words(stream, 1, id).precise(0) - 0.5 : 0};
  }
  [[nodiscard]] HOST_DEVICE Double3 normal(int id) const {
    const auto pair = [](const RandomWords& w) {
      return on_circle(w.precise(0)) * std::sqrt(-2 * elementary::log(1 - w.precise(1)));
    };
    const Double3 p = pair(words(Stream::PointPlace, 0, id));
    return {p.x, p.y, dimensions == 3 ? pair(words(Stream::PointPlace, 1, id)).x : 0};
  }
  [[nodiscard]] HOST_DEVICE Double3 direction(int id) const {
    const RandomWords w = words(Stream::PointPlace, 0, id);
    const double z = dimensions == 3 ? 2 * w.precise(1) - 1 : 0;
    return on_circle(w.precise(0)) * std::sqrt(1 - z * z) + Double3{0, 0, z};
  }

  // Smooth, from -1 to 1, with features about one unit across.
  [[nodiscard]] HOST_DEVICE double noise(double x, double y, int layer) const {
    const Double3 corner{std::floor(x), std::floor(y)};
    const auto eased = [](double t) { return t * t * (3 - 2 * t); };
    double sum = 0;
    for (int k = 0; k < 4; ++k) {
      const int id = static_cast<int>(corner.x) + k % 2;
      const int row = static_cast<int>(corner.y) + k / 2;
      const double weight = (k % 2 == 1 ? eased(x - corner.x) : 1 - eased(x - corner.x)) *
                            (k >= 2 ? eased(y - corner.y) : 1 - eased(y - corner.y));
      sum += weight * (2 * double{draw(seed, Stream::Landscape, Index{row} * 1024 + layer, id).uniform(0)} - 1);
    }
    return sum;
  }

  [[nodiscard]] HOST_DEVICE double ground(Double3 p) const {
    double height = 0;
    double weight = 0.5;
    double sharpness = 1;
    p = p * 3;
    for (int octave = 0; octave < 7; ++octave, weight *= 0.47) {
      // Ridges, with the finer ones mostly on high ground.
      const double ridge = 1 - std::fabs(noise(p.x, p.y, octave));
      height += weight * sharpness * ridge * ridge;
      sharpness = clamp(1.6 * sharpness * ridge * ridge, 0.0, 1.0);
      p = {1.6 * p.x - 1.2 * p.y + 0.37, 1.2 * p.x + 1.6 * p.y + 0.71};
    }
    return height;
  }

  [[nodiscard]] HOST_DEVICE int islands() const { return clamp(count / 3, 1, kIslands); }
  [[nodiscard]] HOST_DEVICE int island_of(int i) const {
    return static_cast<int>(((Index{i} + 1) * islands() - 1) / count);
  }
  [[nodiscard]] HOST_DEVICE int first_of(int island) const {
    return static_cast<int>(Index{island} * count / islands());
  }

  // A loop whose radius is rough at every scale down to its points' spacing, bent by shears, which keep loops apart.
  [[nodiscard]] HOST_DEVICE Double3 coast(int i) const {
    const int island = island_of(i);
    const int points = first_of(island + 1) - first_of(island);
    const Double3 outwards = on_circle(static_cast<double>(i - first_of(island)) / points);
    double roughness = 0;
    double weight = 1;
    for (int octave = 0; 8 << octave < points; ++octave, weight *= 0.56)
      roughness += weight * noise(outwards.x * (1 << octave), outwards.y * (1 << octave), 32 * (island + 1) + octave);
    // Centres and radii of discs that do not touch.
    constexpr Double3 kDiscs[kIslands] = {{-0.17, 0.13, 0.33},  {0.27, -0.22, 0.23},  {0.35, 0.19, 0.17},
                                          {-0.13, -0.35, 0.15}, {-0.39, -0.27, 0.11}, {0.17, 0.41, 0.1},
                                          {0.42, 0.44, 0.07},   {-0.44, 0.45, 0.06},  {0.07, -0.46, 0.06},
                                          {-0.33, -0.46, 0.05}, {0.47, -0.44, 0.05},  {-0.47, -0.45, 0.04}};
    const Double3 disc = kDiscs[island];
    Double3 p = Double3{disc.x, disc.y} + outwards * (disc.z * (0.72 + 0.27 * elementary::tanh(1.5 * roughness)));
    for (int octave = 0; octave < 4; ++octave) {
      const double waves = 4 << octave;
      p.x += 0.22 / waves * noise(p.y * waves, 0, 16 + octave);
      p.y += 0.22 / waves * noise(p.x * waves, 0, 24 + octave);
    }
    return p;
  }

  [[nodiscard]] HOST_DEVICE Double3 unit_point(int i) const {
    const double chance = words(Stream::PointPlace, 2, i).precise(0);
    switch (generator) {
      case Generator::Uniform: return in_box(Stream::PointPlace, i);
      case Generator::Gaussian: return normal(i) * 0.125;
      case Generator::Sphere: return direction(i) * 0.5;
      case Generator::Ball: return direction(i) * (0.5 * elementary::pow(1 - chance, 1.0 / dimensions));
      case Generator::Islands: return coast(i);
      case Generator::Ring: {
        // A band in the plane, and the skin of a torus in space.
        const Double3 across = dimensions == 3 ? on_circle(chance) : Double3{2 * chance - 1};
        const double tube = ring_width / 4;
        return on_circle(words(Stream::PointPlace, 0, i).precise(0)) * (0.5 - tube + tube * across.x) +
               Double3{0, 0, tube * across.y};
      }
      case Generator::Grid: {
        const Double3 p = cell_at({side, side, side}, i).as<double>() * (1.0 / max(side - 1, 1));
        return p - Double3{0.5, 0.5, dimensions == 3 ? 0.5 : 0};
      }
      case Generator::Clusters: break;
    }
    // Of 24 clusters, the widest is 30 times the narrowest.
    const int cluster = static_cast<int>(24 * chance);
    const double width = 0.06 * elementary::pow(30.0, -double{words(Stream::PointCluster, 2, cluster).uniform(0)});
    return in_box(Stream::PointCluster, cluster) * 0.7 + normal(i) * width;
  }

  // Each point circles the middle, the inner ones faster, while a spiral wave crowds them together.
  [[nodiscard]] HOST_DEVICE Double3 swirled(Double3 p) const {
    const double radius = std::sqrt(p.x * p.x + p.y * p.y);
    if (radius == 0) return p;
    const auto turned = [](Double3 q, double angle) {
      const Double3 by = on_circle(angle / kTurn);
      return Double3{q.x * by.x - q.y * by.y, q.x * by.y + q.y * by.x, q.z};
    };
    p = turned(p, swirl / (1 + 4 * radius));
    const Double3 in_wave = turned(p, 14 * radius - 0.3 * swirl) * (1 / radius);
    return turned(p, -0.9 * elementary::tanh(swirl) * in_wave.x * in_wave.y);
  }

  [[nodiscard]] HOST_DEVICE Double3 point(int i) const {
    Double3 p = unit_point(i);
    if (swirl != 0) p = swirled(p);
    if (dimensions == 2 && relief != 0) p.z = relief * ground(p);
    p = centre + p * size;
    return {as_coordinate(p.x), as_coordinate(p.y), as_coordinate(p.z)};
  }
};

struct GeneratePoints {
  PointGenerator point_generator;
  Double3* points;

  HOST_DEVICE void operator()(Index i) const { points[i] = point_generator.point(static_cast<int>(i)); }
};

}  // namespace dynascope::geometry
