// Insertion of grains. An inlet is a lattice of sites, each large enough for the largest grain, and only sites that are
// clear of every grain and wall are used. So nothing is ever inserted with an overlap.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/random.h"
#include "kernels/granular/polyhedron_kernels.h"
#include "kernels/granular/wall_kernels.h"

namespace dynascope::granular {

struct NewGrain {
  Double3 position;
  float radius;
  int kind;
  Float3 velocity;
  Quaternion rotation;
  Float3 momentum;  // angular
};

// The cells inside a closed vessel.
struct InteriorMask {
  Double3 low;
  double spacing = 1;
  Int3 cells;
  const std::uint8_t* is_inside = nullptr;  // null if grains may go anywhere

  [[nodiscard]] HOST_DEVICE bool contains(Double3 position) const {
    if (is_inside == nullptr) return true;
    const Double3 at = (position - low) * (1 / spacing);
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < cells.x && at.y < cells.y && at.z < cells.z &&
           is_inside[cell_index(cells, at.as<int>())] != 0;
  }
};

// Of one kind of grain. Radii are log-uniform.
struct SizeDistribution {
  float cumulative_share;  // by number, with the kinds before it
  float smallest;          // radius
  float spread;            // the largest over that
};

struct Inlet {
  Double3 low;
  Double3 size;
  int cylinder_axis;  // the region is the box's inscribed cylinder along this axis; kNone for the whole box
  Int3 sites;
  float largest;  // radius
  Float3 velocity;
  float velocity_noise;  // the largest random speed along each axis
  InteriorMask interior;

  [[nodiscard]] HOST_DEVICE Double3 spacing() const { return {size.x / sites.x, size.y / sites.y, size.z / sites.z}; }
};

struct MarkTakenSites {
  Grains grains;
  Inlet inlet;
  std::uint8_t* is_taken;

  HOST_DEVICE void operator()(Index i) const {
    const Double3 p = grains.box.position(grains.positions[i]) - inlet.low;
    CellRange range;
    for (int axis = 0; axis < 3; ++axis) {
      const auto site = [&](double at) {
        return static_cast<int>(std::floor(clamp(at / inlet.spacing()[axis], -1e6, 1e6)));
      };
      range.low[axis] = site(p[axis] - grains.positions[i].radius);
      range.high[axis] = site(p[axis] + grains.positions[i].radius);
      if (is_whole(axis)) continue;
      range.low[axis] = max(range.low[axis], 0);
      range.high[axis] = min(range.high[axis], inlet.sites[axis] - 1);
    }
    for (int z = range.low.z; z <= range.high.z; ++z) {
      for (int y = range.low.y; y <= range.high.y; ++y) {
        for (int x = range.low.x; x <= range.high.x; ++x)
          atomic_write(is_taken[cell_index(inlet.sites, wrapped({x, y, z}, inlet.sites))], std::uint8_t{1});
      }
    }
  }

  struct CellRange {
    Int3 low;
    Int3 high;
  };
  // An inlet spans a periodic axis, so a grain at one end reaches the sites at the other.
  [[nodiscard]] HOST_DEVICE bool is_whole(int axis) const { return grains.box.is_periodic[axis] != 0; }
};

struct EmitNewGrains {
  using Item = NewGrain;
  Inlet inlet;
  Walls walls;
  const SizeDistribution* sizes;
  int kind_count;
  const std::uint8_t* is_taken;
  std::uint64_t seed;
  Index insertion;

  template <class Emit>
  HOST_DEVICE void operator()(Index site, Emit emit) const {
    if (is_taken[site] != 0) return;
    const auto words = [&](int which) {
      return draw(seed, Stream::NewGrain, 4 * insertion + which, static_cast<std::uint32_t>(site));
    };
    const auto symmetric_uniform = [](const RandomWords& w) {
      return Float3{w.uniform(0), w.uniform(1), w.uniform(2)} * 2 - Float3{1, 1, 1};
    };
    NewGrain grain{};
    while (grain.kind + 1 < kind_count && words(0).uniform(3) >= sizes[grain.kind].cumulative_share) ++grain.kind;
    grain.radius =
        min(sizes[grain.kind].smallest * elementary::pow(sizes[grain.kind].spread, words(1).uniform(3)), inlet.largest);
    double from_axis = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double spacing = inlet.spacing()[axis];
      const double middle = (cell_at(inlet.sites, site)[axis] + 0.5) * spacing;
      grain.position[axis] =
          inlet.low[axis] + middle + 0.98 * symmetric_uniform(words(0))[axis] * (spacing / 2 - grain.radius);
      const double outwards = (2 * middle - inlet.size[axis]) / max(inlet.size[axis] - spacing, spacing);
      from_axis += axis == inlet.cylinder_axis ? 0 : outwards * outwards;
    }
    bool is_clear = (inlet.cylinder_axis == kNone || from_axis <= 1) && inlet.interior.contains(grain.position);
    walls.for_each_near(grain.position, grain.radius, [&](int /*facet*/) { is_clear = false; });
    if (!is_clear) return;
    grain.velocity = inlet.velocity + symmetric_uniform(words(1)) * inlet.velocity_noise;
    // Uniform over all orientations (Shoemake, 1992).
    const RandomWords w = words(2);
    const auto sine = [&](int which, float quarters) {
      return elementary::turned_sine(6.2831853F * w.uniform(which), quarters);
    };
    const float a = sqrtf(w.uniform(0));
    const float b = sqrtf(1 - w.uniform(0));
    grain.rotation = {{a * sine(1, 0), a * sine(1, 1), b * sine(2, 0)}, b * sine(2, 1)};
    emit(grain);
  }
};

struct AddGrains {
  Grains grains;
  const NewGrain* source;
  Index offered;  // the grains taken are spaced evenly among those offered
  Index taken;
  Index first;
  Index first_id;

  HOST_DEVICE void operator()(Index n) const {
    const NewGrain& grain = source[n * offered / taken];
    const Kind& kind = grains.kinds[grain.kind];
    const Index i = first + n;
    const float mass = kind.density * kind.volume * grain.radius * grain.radius * grain.radius;
    const GrainOrientation orientation{grain.rotation, grain.momentum};
    grains.positions[i] = {grains.box.to_fixed(grain.position), grain.radius};
    grains.motions[i] = {grain.velocity, grain.kind};
    grains.spins[i] = {spin_rate(kind, orientation, mass, grain.radius), mass};
    grains.tags[i] = {static_cast<int>(first_id + n)};
    if (grains.orientations != nullptr) grains.orientations[i] = orientation;
  }
};

}  // namespace dynascope::granular
