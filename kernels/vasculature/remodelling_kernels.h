// The kernels of Remodelling.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/vasculature/remodelling.h"

namespace dynascope::vasculature {

// Stored in Tube::idle to mark a tube for removal.
constexpr float kRegressed = -1;

// The hydrodynamic and metabolic stimuli of Pries, Secomb and Gaehtgens (1998), without the conducted one.
HOST_DEVICE float growth_stimulus(const RemodellingParameters& params, float shear, float pressure,
                                  float red_cell_flow) {
  namespace e = elementary;
  constexpr float kDynesPerPascal = 10;
  constexpr float kMinShear = 0.103F;   // dyn/cm²
  constexpr float kReferenceFlow = 40;  // nL/min
  const auto log10 = [](float x) { return e::log(x) * 0.43429448F; };
  const float expected = 100 - 86 * e::exp(-5000 * e::exp(5.4F * e::log(log10(log10(max(pressure, 10.1F))))));
  return log10(shear * kDynesPerPascal + kMinShear) - log10(expected) +
         params.metabolic * log10(kReferenceFlow / max(red_cell_flow, 1e-3F) + 1) - params.shrinking;
}

struct RemodelTubes {
  Vessels vessels;
  Grid grid;
  const float* growth_factor;
  RemodellingParameters params;
  float days;

  HOST_DEVICE void operator()(Index i) const {
    Tube& tube = vessels.tubes[i];
    if (tube.is_fixed != 0) return;
    if (tube.flow != 0 && tube.shear >= params.min_shear) {
      tube.idle = 0;
      if (params.adaptation > 0) adapt(tube);
    } else if (params.regresses) {
      tube.idle += days / (1 + grid.sample(growth_factor, vessels.middle(tube)) / params.protection);
      const bool is_cut_off = tube.source == kNone && !vessels.pressure_range(tube.ends.from).has_boundary();
      if (tube.idle > params.delay || is_cut_off) tube.idle = kRegressed;
    }
  }

  // A radius that starts beyond the limits only moves towards them.
  HOST_DEVICE void adapt(Tube& tube) const {
    constexpr float kMaxChange = 0.2F;
    const float stimulus =
        growth_stimulus(params, tube.shear, static_cast<float>(vessels.pressure(tube)),
                        static_cast<float>(fabs(tube.flow) * tube.haematocrit * kNanolitresPerMinute));
    const float change = clamp(params.adaptation * days * stimulus, -kMaxChange, kMaxChange);
    tube.radius =
        clamp(tube.radius * (1 + change), min(params.min_radius, tube.radius), max(params.max_radius, tube.radius));
  }
};

struct EmitKeptTubes {
  using Item = Tube;
  const Tube* tubes;
  int* is_used;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (tubes[i].idle == kRegressed) return;
    atomic_write(is_used[tubes[i].ends.from], 1);
    atomic_write(is_used[tubes[i].ends.to], 1);
    emit(tubes[i]);
  }
};

struct EmitUsedNodes {
  using Item = int;
  const int* is_used;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (is_used[i] != 0) emit(static_cast<int>(i));
  }
};

struct MoveNodes {
  const int* kept;
  const Node* nodes;
  Node* moved;
  int* new_numbers;

  HOST_DEVICE void operator()(Index i) const {
    moved[i] = nodes[kept[i]];
    new_numbers[kept[i]] = static_cast<int>(i);
  }
};

struct RenumberEnds {
  const int* new_numbers;
  Tube* tubes;

  HOST_DEVICE void operator()(Index i) const {
    tubes[i].ends = {new_numbers[tubes[i].ends.from], new_numbers[tubes[i].ends.to]};
  }
};

}  // namespace dynascope::vasculature
