// Helpers for the CPU's steps, which process runs of cells along x in SIMD vectors ("packs").
#pragma once

#include <cstring>

#include "kernels/core/launch.h"
#include "kernels/core/vectorised.h"
#include "kernels/fluid/step.h"

namespace dynascope::fluid {

constexpr int kMaxPackWidth = 16;

template <int Width>
struct PackOf {
  typedef float Type __attribute__((vector_size(Width * sizeof(float))));  // NOLINT(modernize-use-using): GCC needs it
};

template <class Pack>
ALWAYS_INLINE Pack load_pack(const float* first) {
  Pack pack;
  std::memcpy(&pack, first, sizeof(Pack));
  return pack;
}
template <class Pack>
ALWAYS_INLINE void store_pack(float* first, Pack pack) {
  std::memcpy(first, &pack, sizeof(Pack));
}

inline void unpack(const float* from, float* to, int count) { std::memcpy(to, from, count * sizeof(float)); }
inline void unpack(const Half* from, float* to, int count) {
  run_vectorised([=](auto /*lanes*/) {
#pragma omp simd
    for (int k = 0; k < count; ++k) to[k] = value_of(from[k]);
  });
}

// The rows within two cells of a piece of a run. It gives the index of a neighbour of the piece's cell `x`.
struct NearRows {
  Index starts[5][5];

  [[nodiscard]] Index operator()(Index x, Int3 offset) const {
    return starts[offset.z + 2][offset.y + 2] + offset.x + x;
  }
};

// Calls inner(rows, first, past) on the pieces of a run that lie two cells from its ends and from the domain's faces,
// and other(position, index) on the rest. Diagonal neighbours are right only where they are stored.
template <class Inner, class Other>
void split_run(const CellMap& map, int dimensions, const CellRun& run, Inner inner, Other other) {
  const auto is_inner = [&](int axis) { return run.first[axis] >= 2 && run.first[axis] < map.cells[axis] - 2; };
  const int past = is_inner(1) && (dimensions == 2 || is_inner(2)) ? max(run.count - 2, 2) : 2;
  const int piece = map.is_sparse() ? CellMap::kBlock : run.count;
  for (int start = 0; start < past && past > 2; start += piece) {
    NearRows rows{};
    for (int z = 4 - 2 * dimensions; z <= 2 * dimensions - 4; ++z) {
      for (int y = abs(z) - 2; y <= 2 - abs(z); ++y)
        rows.starts[z + 2][y + 2] = Index{map.index(run.first + Int3{start, y, z})} - start;
    }
    inner(rows, max(start, 2), min(start + piece, past));
  }
  for (int x = 0; x < run.count; x = x == 1 ? past : x + 1) other(run.first + Int3{x, 0, 0}, run.index + x);
}

// Collides a run of cells in place, in whole packs: each slot gets the population that leaves the opposite way.
using Slots = float* [kDirections];
using CollideRun = void (*)(const Slots&, const CellRun&, const Step&);
CollideRun collider_for(const Step& step);

// BodyForce::at and BodyForce::store_velocity, for the pack that starts `x` cells into a run.
template <class Pack>
ALWAYS_INLINE Vec3<Pack> force_on(const BodyForce& body_force, const CellRun& run, int x) {
  Pack lift{};
  if (body_force.scalar != nullptr) {
    // The scalar's array is padded, so a pack may pass its end.
    lift =
        body_force.buoyancy * (load_pack<Pack>(body_force.scalar + run.index + x) - body_force.reference_at(run.first));
  }
  return {Pack{} + body_force.force, body_force.up == 1 ? lift : Pack{}, body_force.up == 2 ? lift : Pack{}};
}
template <class Pack>
ALWAYS_INLINE void store_velocity(const BodyForce& body_force, const CellRun& run, int x, Vec3<Pack> momentum,
                                  Vec3<Pack> force) {
  if (body_force.velocities == nullptr) return;
  const Vec3<Pack> u = momentum + force * (Pack{} + 0.5F);
  const int lanes = min<int>(sizeof(Pack) / sizeof(float), run.count - x);
  for (int axis = 0; axis < 3; ++axis) {
    float* first = body_force.velocities + body_force.velocity_plane * axis + run.index + x;
    const Pack component = u[axis];
    lanes * sizeof(float) == sizeof(Pack) ? store_pack(first, component)
                                          : void(std::memcpy(first, &component, lanes * sizeof(float)));
  }
}

}  // namespace dynascope::fluid
