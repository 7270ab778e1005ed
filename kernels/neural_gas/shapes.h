// Generated clouds. A point is a function of the seed, the frame and its number.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/random.h"
#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

// Those from Square on lie in the plane.
enum class Shape : std::uint8_t {
  Knot,
  Sphere,
  Torus,
  DoubleTorus,
  Landscape,
  Dimensions,
  Bubbles,
  Square,
  Ring,
  Spiral,
  Uneven,
  Islands
};

// Of an angle in turns.
HOST_DEVICE Float3 on_circle(float turns) {
  return {elementary::turned_sine(6.2831853F * turns, 1.0F), elementary::turned_sine(6.2831853F * turns, 0.0F), 0};
}
HOST_DEVICE Float3 on_sphere(float u, float v) {
  return on_circle(u) * (2 * sqrtf(v * (1 - v))) + Float3{0, 0, 2 * v - 1};
}
HOST_DEVICE Float3 in_disc(float u, float v) { return on_circle(u) * sqrtf(v); }
HOST_DEVICE Float3 turned(Float3 p, Float3 way) { return {p.x * way.x - p.y * way.y, p.x * way.y + p.y * way.x, p.z}; }

HOST_DEVICE Float3 on_torus(float u, float v, float ring, float tube) {
  // The outside has more area, so it gets more of the points.
  const Float3 round = on_circle(v - tube / ring / 6.2831853F * on_circle(v).y);
  return on_circle(u) * (ring + tube * round.x) + Float3{0, 0, tube * round.y};
}

// A tube round a trefoil.
HOST_DEVICE Float3 on_knot(float u, float v) {
  const Float3 wave = on_circle(3 * u);
  const Float3 out = on_circle(2 * u);
  const Float3 along = direction_of(turned({-3 * wave.y, 2 * (2 + wave.x), 3 * wave.x}, out));
  const Float3 side = direction_of(cross(along, {0, 0, 1}));
  const Float3 round = on_circle(v) * 0.6F;
  return (out * (2 + wave.x) + Float3{0, 0, 1.2F * wave.y} + side * round.x + cross(along, side) * round.y) *
         (1 / 3.7F);
}

// Two tori side by side, blended where they meet.
HOST_DEVICE Float3 on_double_torus(float u, float v, float w) {
  constexpr float kRing = 0.38F;
  constexpr float kTube = 0.15F;
  constexpr float kApart = 0.44F;
  constexpr float kBlend = 0.1F;
  const auto from_core = [](Float3 p, float centre) {
    p.x -= centre;
    return p - direction_of({p.x, p.y, 0}) * kRing;
  };
  const float own = w < 0.5F ? -kApart : kApart;
  Float3 p = on_torus(u, v, kRing, kTube) + Float3{own, 0, 0};
  // A point inside the other torus takes the place opposite.
  if (length(from_core(p, -own)) < kTube)
    p = on_torus(u + 0.25F + w - floorf(2 * w) / 2, v, kRing, kTube) + Float3{own, 0, 0};
  for (int round = 0; round < 8; ++round) {
    const Float3 a = from_core(p, -kApart);
    const Float3 b = from_core(p, kApart);
    const float mix = clamp(0.5F + (length(b) - length(a)) / (2 * kBlend), 0.0F, 1.0F);
    const float outside = mix * length(a) + (1 - mix) * length(b) - kBlend * mix * (1 - mix) - kTube;
    p = p - direction_of(direction_of(a) * mix + direction_of(b) * (1 - mix)) * outside;
  }
  return p;
}

// Waves that never repeat together.
HOST_DEVICE float ground_height(Float3 p) {
  float height = 0;
  float frequency = 0.42F;
  float amplitude = 0.11F;
  for (int wave = 0; wave < 9; ++wave) {
    const auto k = static_cast<float>(wave);
    height += amplitude * on_circle(frequency * dot(p, on_circle(0.381966F * k + 0.1F)) + 0.137F * k * k).x;
    frequency *= 1.27F;
    amplitude *= 0.72F;
  }
  return height;
}

// A solid, a sheet, a line and a ring, joined end to end.
HOST_DEVICE Float3 on_dimensions(float u, float v, float w, float part) {
  if (part < 0.5F) return {-0.9F + 0.5F * u, 0.6F * v - 0.3F, 0.3F * w - 0.15F};
  if (part < 0.85F) return {-0.4F + 0.55F * u, 0.6F * v - 0.3F, 0};
  return part < 0.89F ? Float3{0.15F + 0.25F * u, 0, 0} : on_circle(u) * 0.27F + Float3{0.67F, 0, 0};
}

struct Generator {
  Shape shape;
  float noise;
  float wobble;
  float phase;  // of the wobble, in turns
  // The sensor: which way it faces, and where it is over a landscape.
  Float3 heading;
  Float3 place;
  std::uint64_t seed;
  Index frame;

  // Before the sensor turns, and from its place.
  [[nodiscard]] HOST_DEVICE Float3 pure(const RandomWords& words) const {
    const float u = words.uniform(0);
    const float v = words.uniform(1);
    const float w = words.uniform(2);
    const float part = floorf(7 * w);
    switch (shape) {
      case Shape::Knot: return on_knot(u, v);
      case Shape::Sphere: return on_sphere(u, v) * 0.9F;
      case Shape::Torus: return on_torus(u, v, 0.66F, 0.28F);
      case Shape::DoubleTorus: return on_double_torus(u, v, w);
      case Shape::Landscape: return in_disc(u, v) + Float3{0, 0, ground_height(in_disc(u, v) + place)};
      case Shape::Dimensions: return on_dimensions(u, v, w, words.uniform(3));
      case Shape::Bubbles:
        return on_sphere(u, v) * (0.13F + 0.016F * part) + on_circle(part / 7) * 0.7F +
               Float3{0, 0, 0.2F * on_circle(3 * part / 7).x};
      case Shape::Square: return Float3{2 * u - 1, 2 * v - 1, 0} * 0.7F;
      case Shape::Ring: return in_disc(u, 0.4F + 0.6F * v) * 0.95F;
      case Shape::Spiral: return on_circle(2.75F * sqrtf(u)) * (0.05F + 0.8F * sqrtf(u) + 0.12F * v);
      case Shape::Uneven:
        // Each disc has a third of the points, so the density rises by 16 twice over.
        return in_disc(u, v) * (0.95F / static_cast<float>(1 << 2 * static_cast<int>(3 * w)));
      case Shape::Islands: return in_disc(u, v) * (0.3F - 0.025F * part) + on_circle(part / 6) * (part > 0 ? 0.68F : 0);
    }
    return {};
  }

  HOST_DEVICE Float3 operator()(Index i) const {
    const auto words = [&](int which) {
      return draw(seed, Stream::CloudPoint, 2 * frame + which, static_cast<std::uint32_t>(i));
    };
    const bool is_flat = shape >= Shape::Square;
    Float3 p = pure(words(0));
    if (wobble > 0) {
      const Float3 wave{on_circle(0.5F * p.y + phase).y, on_circle(0.5F * p.x + 2 * phase).x,
                        on_circle(0.6F * (p.x + p.y) - phase).y};
      p = (p + wave * wobble) * (1 / (1 + wobble));
    }
    p = turned(p, {heading.x, -heading.y, 0});
    if (noise > 0) {
      // Box and Muller's.
      const RandomWords w = words(1);
      const auto radius = [&](int which) {
        return noise * sqrtf(max(-2 * elementary::log(1 - w.uniform(which)), 0.0F));
      };
      p = p + on_circle(w.uniform(0)) * radius(1) + Float3{0, 0, on_circle(w.uniform(2)).x * radius(3)};
    }
    return {p.x, p.y, is_flat ? 0 : p.z};
  }
};

struct GeneratePoints {
  Generator generator;
  Point* points;

  HOST_DEVICE void operator()(Index i) const { points[i] = {generator(i)}; }
};

}  // namespace dynascope::neural_gas
