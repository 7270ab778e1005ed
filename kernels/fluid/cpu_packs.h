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

struct CellRun {
  Int3 first;
  Index index;
  int count;
};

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
  for (int k = 0; k < lanes; ++k) body_force.velocities[run.index + x + k] = {u.x[k], u.y[k], u.z[k]};
}

// Divides the slab's rows among the threads, and calls work(first row, end row) once on each.
template <class Work>
void parallel_rows(const Executor& executor, const Slab& slab, Work work) {
  const Index first = slab.first_cell() / slab.cells.x;
  const Index rows = slab.count() / slab.cells.x;
  const int threads = slab.count() >= kParallelFrom ? executor.threads() : 1;
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread)
    work(static_cast<int>(first + rows * thread / threads), static_cast<int>(first + rows * (thread + 1) / threads));
}

}  // namespace dynascope::fluid
