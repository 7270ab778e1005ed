// One step of every cell of a periodic grid. It knows nothing of walls, so a tunnel runs nearly as fast as an empty
// box. The kernels here are the plain forms, which the tuned loops must equal bit for bit.
#pragma once

#include <type_traits>

#include "kernels/core/executor.h"
#include "kernels/core/slab.h"
#include "kernels/fluid/ghosts.h"
#include "kernels/fluid/storage.h"

namespace dynascope::fluid {

// The body force, and the coupling to an advected scalar.
struct Drive {
  float force = 0;                // along x
  const float* scalar = nullptr;  // null if there is none
  Float3* velocities = nullptr;   // where a step leaves them for the scalar
  int up = 2;
  float buoyancy = 0;  // per unit of the scalar above the neutral value
  // That value falls with height as a still fluid's would. It changes only the pressure, which is then not hydrostatic.
  float neutral = 0;
  float neutral_slope = 0;

  [[nodiscard]] HOST_DEVICE bool acts() const { return force != 0 || scalar != nullptr; }
  [[nodiscard]] HOST_DEVICE float neutral_at(Int3 p) const {
    return neutral + neutral_slope * static_cast<float>(up == 1 ? p.y : p.z);
  }
  [[nodiscard]] HOST_DEVICE Float3 at(Int3 p, Index i) const {
    const float lift = scalar != nullptr ? buoyancy * (scalar[i] - neutral_at(p)) : 0;
    return {force, up == 1 ? lift : 0, up == 2 ? lift : 0};
  }
  HOST_DEVICE void report(Index i, Float3 momentum, Float3 push) const {
    if (velocities != nullptr) velocities[i] = momentum + push * 0.5F;
  }
};

struct Step {
  Flow flow;
  void* next_values;  // of moments
  Collision collision;
  Drive drive;
  Ghosts ghosts;                        // for moments
  Float3* outlet_velocities = nullptr;  // where the GPU's tuned step of populations leaves those of the last cells

  Slab layers{flow.cells, flow.dimensions - 1};

  [[nodiscard]] bool suits_tuned_populations() const {
    return flow.dimensions == 3 && !drive.acts() &&
           (flow.storage == Storage::Fp32 || (flow.storage == Storage::Fp16 && flow.cells.x % 4 == 0));
  }
};

template <class T, int Dimensions>
struct StepPopulations {
  Step step;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Populations<T> populations = step.flow.populations<T>();
    const Scheme terms = scheme_of(step.collision);
    float f[kDirections];
    populations.load(p, Dimensions, f);
    if (step.drive.acts()) {
      const Float3 force = step.drive.at(p, i);
      step.drive.report(i, collide_by<Dimensions>(terms, f, step.collision, force), force);
    } else {
      collide_by<Dimensions>(terms, f, step.collision, Unforced{});
    }
    const Dither dither(i, step.flow.step);
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) put(populations.arriving(p, d), f[opposite(d)], dither.draw(d));
  }
};

template <class T, int Dimensions>
struct StepMoments {
  Step step;

  // From a position in the grid, or just outside it.
  HOST_DEVICE void leaving(Int3 p, float (&f)[kDirections]) const {
    const Int3 cells = step.flow.cells;
    const StoredCell<T> stored =
        step.flow.moments<T>().load(cell_index(cells, step.ghosts.source(p, cells)), Dimensions);
    expand<Dimensions>(step.ghosts.beyond(step.ghosts.faces.crossed(cells, p), cells, stored.state()), f);
  }

  HOST_DEVICE void arriving(Int3 p, float (&f)[kDirections]) const {
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) {
      float sent[kDirections];
      leaving(p - velocity_of(d), sent);
      f[d] = sent[d];
    }
  }

  // The same with no ghosts, for a cell whose links through the faces are about to be replaced.
  HOST_DEVICE void arriving_round(Int3 p, float (&f)[kDirections]) const {
    const Int3 cells = step.flow.cells;
    UNROLL
    for (int d = 0; d < kDirectionsIn<Dimensions>; ++d) {
      float sent[kDirections];
      const auto source = static_cast<std::uint32_t>(cell_index(cells, wrapped(p - velocity_of(d), cells)));
      expand<Dimensions>(step.flow.moments<T>().load(source, Dimensions).state(), sent);
      f[d] = sent[d];
    }
  }

  template <class Place>
  HOST_DEVICE void store(Place i, const CellState<float>& state) const {
    MomentArrays<T>(step.next_values, step.flow.plane)
        .store(i, Dimensions, StoredCell<T>::of(state, Dither(i, step.flow.step)));
  }

  HOST_DEVICE void finish(Int3 p, Index i, const float (&f)[kDirections]) const {
    const Moments<Dimensions, float> m(f);
    CellState<float> after = regularised(m, step.collision, Unforced{});
    if (step.drive.acts()) {
      const Float3 force = step.drive.at(p, i);
      after.velocity = pushed(m.velocity, force);
      step.drive.report(i, m.velocity, force);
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
void step_populations_cpu(Executor& executor, const Step& step);
void step_populations_cuda(Executor& executor, const Step& step);
void step_moments_cpu(Executor& executor, const Step& step);
void step_moments_cuda(Executor& executor, const Step& step);

template <auto Value>
using Constant = std::integral_constant<decltype(Value), Value>;

// Calls work(a value of the stored type, the dimensions as a constant). `Short` is the type of 16 bits.
template <class Short, class Work>
void with_format(const Flow& flow, Work work) {
  const auto with_type = [&](auto value) {
    flow.dimensions == 2 ? work(value, Constant<2>{}) : work(value, Constant<3>{});
  };
  value_bytes(flow.storage) == 4 ? with_type(float{}) : with_type(Short{});
}

template <class Work>
void with_scheme(const Collision& collision, Work work) {
  switch (scheme_of(collision)) {
    case Scheme::Laminar: return work(Constant<Scheme::Laminar>{});
    case Scheme::Eddy: return work(Constant<Scheme::Eddy>{});
    case Scheme::Regularised: return work(Constant<Scheme::Regularised>{});
  }
}

}  // namespace dynascope::fluid
