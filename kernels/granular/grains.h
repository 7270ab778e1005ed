// The data of each grain and each pair of neighbours, and the kernels' views of them.
#pragma once

#include "kernels/core/collect.h"
#include "kernels/granular/contact_law.h"
#include "kernels/granular/force_sums.h"

namespace dynascope::granular {

// In fixed point, so a difference is as precise anywhere in the domain, and wraps by itself on a periodic axis.
struct alignas(16) Position {
  Vec3<std::uint32_t> fixed;
  float radius;  // of the bounding sphere
};

struct alignas(16) Motion {
  Float3 velocity;
  int kind;
};

struct alignas(16) Spin {
  Float3 rate;
  float mass;
};

struct alignas(16) GrainOrientation {
  Quaternion rotation;
  Float3 momentum;  // angular
  int unused;
};

// A grain that does not stay goes when the lists are next built. A lost one has passed through a wall.
enum class Fate : std::int16_t { Stays, Lost, Removed };  // NOLINT(performance-enum-size): it is in checkpoints

struct alignas(8) Tag {
  int id;
  Fate fate;
  std::int16_t is_fixed;
};

// The fixed-point coordinates. A periodic axis spans all 2^32 values, and any other the middle half of them.
struct SimulationBox {
  Double3 zero;
  Double3 unit;
  Float3 rounded_unit;
  Int3 is_periodic;

  [[nodiscard]] HOST_DEVICE Double3 position(const Position& p) const {
    return zero + Double3{p.fixed.x * unit.x, p.fixed.y * unit.y, p.fixed.z * unit.z};
  }
  [[nodiscard]] HOST_DEVICE Vec3<std::uint32_t> to_fixed(Double3 p) const {
    return Double3{(p.x - zero.x) / unit.x, (p.y - zero.y) / unit.y, (p.z - zero.z) / unit.z}
        .as<Index>()
        .as<std::uint32_t>();
  }
  [[nodiscard]] HOST_DEVICE Float3 displacement(const Position& from, const Position& to) const {
    const Float3 steps = (to.fixed - from.fixed).as<int>().as<float>();
    return {steps.x * rounded_unit.x, steps.y * rounded_unit.y, steps.z * rounded_unit.z};
  }
  // From 0 to 2^32 across the domain, and otherwise outside it.
  [[nodiscard]] HOST_DEVICE Index scaled_coordinate(const Position& p, int axis) const {
    return is_periodic[axis] != 0 ? Index{p.fixed[axis]} : 2 * Index{p.fixed[axis]} - (Index{1} << 31U);
  }
};

// For a radius of 1.
struct Kind {
  Hull hull;
  float volume;
  float equivalent_radius;        // of the sphere with that volume
  Matrix<float> inverse_inertia;  // for a mass of 1
  float density;
  int first_bound;
};

// Two grains that are near each other. The first has the lower id, so that sorting the grains changes no bit.
class alignas(8) Pair {
 public:
  Pair() = default;
  HOST_DEVICE Pair(int first, int second, bool in_contact = false)
      : first_(first), rest_(2 * second + (in_contact ? 1 : 0)) {}

  [[nodiscard]] HOST_DEVICE int first() const { return first_; }
  [[nodiscard]] HOST_DEVICE int second() const { return rest_ >> 1; }
  [[nodiscard]] HOST_DEVICE bool in_contact() const { return (rest_ & 1) != 0; }

 private:
  int first_;
  int rest_;  // a bit field would be read a byte at a time on the GPU
};

struct Pairs {
  Index count;
  Pair* items;
  Float3* shears;   // for polyhedra that are not in contact, the last separating axis
  Float3* couples;  // null for spheres with no rolling friction
};

struct Grains {
  Position* positions;
  Motion* motions;
  Spin* spins;
  SimulationBox box;
  GrainOrientation* orientations;  // null if orientations are not tracked
  Tag* tags;
  const Kind* kinds;
  const ContactLaw* laws;
  int kind_count;
  bool has_polyhedra;  // some are polyhedra

  [[nodiscard]] HOST_DEVICE const ContactLaw& law(int kind, int other) const { return laws[kind * kind_count + other]; }
  [[nodiscard]] HOST_DEVICE Collider collider(Index i, Float3 centre) const {
    return {kinds[motions[i].kind].hull, orientations[i].rotation.matrix(), centre, positions[i].radius};
  }
  [[nodiscard]] HOST_DEVICE float equivalent_radius(Index i) const {
    return positions[i].radius * kinds[motions[i].kind].equivalent_radius;
  }
};

HOST_DEVICE float reduced(float a, float b) { return a * b / (a + b); }

}  // namespace dynascope::granular
