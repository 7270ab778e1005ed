// The network. A unit keeps its slot until it is removed, and each edge is stored at both of its ends.
//
// Coordinates are scaled so that the cloud lies within 1 of the origin along each axis.
#pragma once

#include "kernels/core/work_list.h"

namespace dynascope::neural_gas {

constexpr int kMaxLinks = 24;
constexpr int kMaxUnits = 8'000'000;
constexpr int kMaxAge = 500;

struct Unit {
  Float3 position;
  float error;
  float utility;
  int freshness;  // 0 in an empty slot; kFresh just after a win, and one less for each step without, down to 1

  static constexpr int kFresh = 4;
  [[nodiscard]] HOST_DEVICE bool is_alive() const { return freshness > 0; }
  // Whether it has won a signal recently.
  [[nodiscard]] HOST_DEVICE bool is_in_use() const { return freshness > 1; }
};

struct Link {
  std::uint32_t word;  // 0 for none

  static HOST_DEVICE Link to(int unit, int age = 0) { return {static_cast<std::uint32_t>(unit + 1) << 9U | age}; }
  [[nodiscard]] HOST_DEVICE int unit() const { return static_cast<int>(word >> 9U) - 1; }
  [[nodiscard]] HOST_DEVICE int age() const { return static_cast<int>(word & 511U); }
};

// Links are packed at the front, and the last entry is always empty.
struct Links {
  Link at[kMaxLinks];

  template <class Visit>
  HOST_DEVICE void for_each(Visit visit) const {
    for (int k = 0; at[k].word != 0; ++k) visit(at[k].unit());
  }
  // The place of the link to `unit`, or else the first empty one.
  [[nodiscard]] HOST_DEVICE int place_of(int unit) const {
    int k = 0;
    while (at[k].word != 0 && at[k].unit() != unit) ++k;
    return k;
  }
  [[nodiscard]] HOST_DEVICE bool has(int unit) const { return at[place_of(unit)].word != 0; }
  // Replaces each link by change(link, place), drops the empty ones, and returns how many are left.
  template <class Change>
  HOST_DEVICE int transform_links(Change change) {
    int kept = 0;
    for (int k = 0; at[k].word != 0; ++k) {
      const Link link = change(at[k], k);
      at[k] = {};
      if (link.word != 0) at[kept++] = link;
    }
    return kept;
  }
};

struct NetworkArrays {
  Unit* units;
  Links* links;
};

struct Rules {
  int target;
  float winner_rate;
  float neighbour_rate;
  float split_share;  // of their errors, which the two ends of a split edge keep
  double decay;       // of errors and utilities, for each signal
  bool scales_decay;
  int max_age;
  double interval;      // signals for each insertion
  double batch;         // signals for each unit in a step
  float utility_ratio;  // 0 turns removal by utility off
  bool is_sequential;

  // Fritzke's value suits a hundred units. Unless it falls as they multiply, most errors are forgotten between wins.
  [[nodiscard]] double decay_at(int units) const { return scales_decay ? decay * min(1.0, 100.0 / units) : decay; }
};

struct Point {
  Float3 position;
  std::uint32_t colour;  // 0xRRGGBB
  std::uint32_t normal;  // see packed_normal
};

// Ten bits for each axis.
HOST_DEVICE std::uint32_t packed_normal(Float3 normal) {
  const auto part = [](float value) { return static_cast<std::uint32_t>(511 * clamp(value, -1.0F, 1.0F) + 511.5F); };
  return part(normal.x) | part(normal.y) << 10U | part(normal.z) << 20U;
}
HOST_DEVICE Int3 unpacked_normal(std::uint32_t word) {
  return Vec3<std::uint32_t>{word & 1023U, word >> 10U & 1023U, word >> 20U}.as<int>() - Int3{511, 511, 511};
}

struct CloudView {
  const Point* points;
  Index count;
};

HOST_DEVICE float squared(Float3 v) { return dot(v, v); }
HOST_DEVICE Float3 direction_of(Float3 v) { return squared(v) > 1e-30F ? v * (1 / length(v)) : Float3{}; }

// Of three numbers with up to 21 bits each.
HOST_DEVICE std::uint64_t morton_code(Int3 p) {
  const auto spread = [](std::uint64_t x) {
    x = (x | x << 32U) & 0x1F00000000FFFFU;
    x = (x | x << 16U) & 0x1F0000FF0000FFU;
    x = (x | x << 8U) & 0x100F00F00F00F00FU;
    x = (x | x << 4U) & 0x10C30C30C30C30C3U;
    return (x | x << 2U) & 0x1249249249249249U;
  };
  return spread(p.x) | spread(p.y) << 1U | spread(p.z) << 2U;
}

// Quantises positions to `bits` bits per axis, over at least kReach each way from the origin.
struct Quantiser {
  static constexpr float kReach = 1.5F;
  float density;
  int bits;

  [[nodiscard]] HOST_DEVICE Float3 exact(Float3 p) const { return (p + Float3{kReach, kReach, kReach}) * density; }
  [[nodiscard]] HOST_DEVICE Int3 operator()(Float3 p) const {
    const auto last = static_cast<float>((1 << bits) - 1);
    return lower_corner(upper_corner(exact(p), Float3{}), {last, last, last}).as<int>();
  }
};

}  // namespace dynascope::neural_gas
