// One step of every cell of a periodic grid. Walls are applied afterwards, so a tunnel runs nearly as fast as an empty
// box. The kernels here are the reference forms, which the tuned loops must equal bit for bit.
#pragma once

#include <type_traits>

#include "kernels/core/executor.h"
#include "kernels/core/slab.h"
#include "kernels/fluid/ghosts.h"
#include "kernels/fluid/storage.h"
#include "kernels/fluid/stored_cells.h"

namespace dynascope::fluid {

// The body force, and the coupling to the species.
struct BodyForce {
  float force = 0;                // along x
  const float* scalar = nullptr;  // the buoyant species, or null
  float* velocities = nullptr;    // null, or an array for each component, which the step writes for the species
  Index velocity_plane = 0;
  int up = 2;
  float buoyancy = 0;  // per unit of the scalar above the reference value
  // The reference is the conduction profile. That changes only the pressure, which then has no hydrostatic part.
  float reference_value = 0;
  float reference_slope = 0;

  [[nodiscard]] HOST_DEVICE bool is_active() const { return force != 0 || scalar != nullptr || velocities != nullptr; }
  [[nodiscard]] HOST_DEVICE float reference_at(Int3 p) const {
    return reference_value + reference_slope * static_cast<float>(up == 1 ? p.y : p.z);
  }
  [[nodiscard]] HOST_DEVICE float scalar_at(Index i) const { return scalar != nullptr ? scalar[i] : 0; }
  [[nodiscard]] HOST_DEVICE Float3 at(Int3 p, Index i) const { return with_scalar(p, scalar_at(i)); }
  [[nodiscard]] HOST_DEVICE Float3 with_scalar(Int3 p, float value) const {
    const float lift = scalar != nullptr ? buoyancy * (value - reference_at(p)) : 0;
    return {force, up == 1 ? lift : 0, up == 2 ? lift : 0};
  }
  HOST_DEVICE void store_velocity(Index i, Float3 momentum, Float3 forcing) const {
    if (velocities == nullptr) return;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) velocities[velocity_plane * axis + i] = momentum[axis] + forcing[axis] * 0.5F;
  }
};

struct Step {
  FlowView flow;
  void* next_values;  // of moments
  Collision collision;
  BodyForce body_force;
  GhostCells ghosts;                    // for moments
  Float3* outlet_velocities = nullptr;  // written by the tuned GPU step of populations
  const float* eddy_times = nullptr;    // for moments: what each cell adds to the relaxation time

  Slab layers{flow.cells, flow.dimensions - 1};

  [[nodiscard]] bool suits_tuned_populations() const {
    return flow.storage == Storage::Fp32 ||
           (flow.storage == Storage::Fp16 && flow.dimensions == 3 && !body_force.is_active() && flow.cells.x % 4 == 0);
  }
};

template <class T, int Dimensions>
struct StepPopulations {
  Step step;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Populations<T> populations = step.flow.populations<T>();
    const Scheme scheme = scheme_of(step.collision);
    float f[kDirections];
    populations.load(p, Dimensions, f);
    if (step.body_force.is_active()) {
      const Float3 force = step.body_force.at(p, i);
      step.body_force.store_velocity(i, collide_with<Dimensions>(scheme, f, step.collision, force), force);
    } else {
      collide_with<Dimensions>(scheme, f, step.collision, NoForce{});
    }
    const Dither dither(i, step.flow.step);
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d)
      store_value(populations.arriving(p, d), f[opposite(d)], dither.draw(d));
  }
};

template <class T, int Dimensions>
struct StepMoments {
  Step step;

  [[nodiscard]] HOST_DEVICE CellState<float> state_at(Int3 p) const {
    return step.flow.moments<T>().load(step.flow.map().index(p), Dimensions).state();
  }

  // The post-collision populations of a cell or a ghost cell.
  HOST_DEVICE void leaving(Int3 p, float (&f)[kDirections]) const {
    const Int3 cells = step.flow.cells;
    const StoredCell<T> stored =
        step.flow.moments<T>().load(step.flow.map().index(step.ghosts.source(p, cells)), Dimensions);
    reconstruct<Dimensions>(step.ghosts.ghost_state(step.ghosts.faces.crossed(cells, p), cells, stored.state()), f);
  }

  HOST_DEVICE void arriving(Int3 p, float (&f)[kDirections]) const {
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) {
      float sent[kDirections];
      leaving(p - velocity_of(d), sent);
      f[d] = sent[d];
    }
  }

  // The same for a cell whose `cut` links are about to be replaced, so those stand in with the cell's own.
  HOST_DEVICE void arriving_uncut(Int3 p, std::uint32_t cut, float (&f)[kDirections]) const {
    // All are found first, with no branch between them, so that a GPU issues the loads together.
    std::uint32_t sources[kDirections];
    const auto find_in = [&](CellMap map) __attribute__((always_inline)) {
      UNROLL
      for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) {
        sources[d] = map.index(wrapped(p - velocity_of(d), map.cells));
        if (d > 0 && has_direction(cut, opposite(d))) sources[d] = sources[0];
      }
    };
    const CellMap map = step.flow.map();
    map.is_sparse() ? find_in(map) : find_in({map.cells});
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) {
      float sent[kDirections];
      reconstruct<Dimensions>(step.flow.moments<T>().load(sources[d], Dimensions).state(), sent);
      f[d] = sent[d];
    }
  }

  template <class CellIndex>
  HOST_DEVICE void store(CellIndex i, const CellState<float>& state) const {
    MomentArrays<T>(step.next_values, step.flow.plane)
        .store(i, Dimensions, StoredCell<T>::of(state, Dither(i, step.flow.step)));
  }

  HOST_DEVICE void finish(Int3 p, Index i, const float (&f)[kDirections]) const {
    finish(p, i, f, step.eddy_times != nullptr ? step.eddy_times + i : nullptr, step.body_force.scalar_at(i));
  }
  // With no force and no given eddy viscosity.
  HOST_DEVICE void finish_plain(std::uint32_t i, const float (&f)[kDirections]) const {
    store(i, regularised(Moments<Dimensions, float>(f), step.collision, NoForce{}));
  }
  HOST_DEVICE void finish(Int3 p, Index i, const float (&f)[kDirections], const float* eddy_time, float scalar) const {
    const Moments<Dimensions, float> m(f);
    CellState<float> after = regularised(m, step.collision, NoForce{}, eddy_time);
    if (step.body_force.is_active()) {
      const Float3 force = step.body_force.with_scalar(p, scalar);
      after.velocity = with_force(m.velocity, force);
      step.body_force.store_velocity(i, m.velocity, force);
    }
    store(i, after);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    float f[kDirections];
    arriving(p, f);
    finish(p, i, f);
  }
};

// Populations end in the other layout, and moments in the other copy; the caller records that.
void step_populations_cpu(const StoredCells& stored, const Step& step);
void step_populations_cuda(Executor& executor, const Step& step);
void step_moments_cpu(const StoredCells& stored, const Step& step);
void step_moments_cuda(Executor& executor, const StoredCells& stored, const Step& step);

template <auto Value>
using Constant = std::integral_constant<decltype(Value), Value>;

// Calls work(a value of the stored type, the dimensions as a constant). `Short` is the type of 16 bits.
template <class Short, class Work>
void with_format(const FlowView& flow, Work work) {
  const auto with_type = [&](auto value) {
    flow.dimensions == 2 ? work(value, Constant<2>{}) : work(value, Constant<3>{});
  };
  value_bytes(flow.storage) == 4 ? with_type(float{}) : with_type(Short{});
}

template <class Work>
void with_scheme(const Collision& collision, Work work) {
  switch (scheme_of(collision)) {
    case Scheme::Laminar: return work(Constant<Scheme::Laminar>{});
    case Scheme::Smagorinsky: return work(Constant<Scheme::Smagorinsky>{});
    case Scheme::Regularised: return work(Constant<Scheme::Regularised>{});
  }
}

}  // namespace dynascope::fluid
