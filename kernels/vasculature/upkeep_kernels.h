// The kernels of Upkeep.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/vasculature/upkeep.h"

namespace dynascope::vasculature {

// In place of a tube's idle time.
constexpr float kLost = -1;

// The hydrodynamic and metabolic stimuli of Pries, Secomb and Gaehtgens (1998), without the conducted one.
HOST_DEVICE float growth_stimulus(const UpkeepLaw& law, float shear, float pressure, float red_cell_flow) {
  namespace e = elementary;
  constexpr float kDynesPerPascal = 10;
  constexpr float kMinShear = 0.103F;   // dyn/cm²
  constexpr float kReferenceFlow = 40;  // nL/min
  const auto log10 = [](float x) { return e::log(x) * 0.43429448F; };
  const float expected = 100 - 86 * e::exp(-5000 * e::exp(5.4F * e::log(log10(log10(max(pressure, 10.1F))))));
  return log10(shear * kDynesPerPascal + kMinShear) - log10(expected) +
         law.metabolic * log10(kReferenceFlow / max(red_cell_flow, 1e-3F) + 1) - law.shrinking;
}

struct AgeTubes {
  Vessels vessels;
  Grid grid;
  const float* growth_factor;
  UpkeepLaw law;
  float days;

  HOST_DEVICE void operator()(Index i) const {
    Tube& tube = vessels.tubes[i];
    if (tube.is_fixed != 0) return;
    if (tube.flow != 0 && tube.shear >= law.min_shear) {
      tube.idle = 0;
      if (law.adaptation > 0) adapt(tube);
    } else if (law.regresses) {
      tube.idle += days / (1 + grid.sample(growth_factor, vessels.middle(tube)) / law.protection);
      const bool is_cut_off = tube.source == kNone && !vessels.span(tube.ends.from).is_fed();
      if (tube.idle > law.delay || is_cut_off) tube.idle = kLost;
    }
  }

  // A radius that starts beyond the limits only moves towards them.
  HOST_DEVICE void adapt(Tube& tube) const {
    constexpr float kMaxChange = 0.2F;
    const float stimulus =
        growth_stimulus(law, tube.shear, static_cast<float>(vessels.pressure(tube)),
                        static_cast<float>(fabs(tube.flow) * tube.haematocrit * kNanolitresPerMinute));
    const float change = clamp(law.adaptation * days * stimulus, -kMaxChange, kMaxChange);
    tube.radius = clamp(tube.radius * (1 + change), min(law.min_radius, tube.radius), max(law.max_radius, tube.radius));
  }
};

struct EmitKeptTubes {
  using Item = Tube;
  const Tube* tubes;
  int* is_used;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (tubes[i].idle == kLost) return;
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
