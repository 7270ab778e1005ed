// The conditions at the inlet, the outlet and the far field (Boundary::Open). An inlet and an outlet need a wind along
// +x.
//
// A step of moments applies them as the states of ghost cells (ghosts.h). Everywhere else they give the populations
// that enter along cut links (wall_kernels.h), where the inlet is a wall that moves at the wind's velocity.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/fluid/collision.h"
#include "kernels/fluid/links.h"

namespace dynascope::fluid {

struct Wind {
  float speed = 0;  // the mean
  bool is_parabolic = false;
  Float3 widths;  // of the parabola along y and z, or 0 where the profile is flat
  Float3 corner;  // of the grid, in the domain
  Float3 direction{1, 0, 0};

  // It falls to zero at each side that has friction.
  static Wind parabolic(float speed, const LatticeGrid& grid) {
    Wind wind{speed, true};
    for (int axis = 1; axis < 3; ++axis)
      wind.widths[axis] = grid.faces.low[axis] > Boundary::Slip ? static_cast<float>(grid.cells[axis]) : 0;
    return wind;
  }
  [[nodiscard]] Wind with_speed(float other) const { return {other, is_parabolic, widths, corner, direction}; }
  [[nodiscard]] HOST_DEVICE Float3 velocity() const { return direction * speed; }

  // The inlet's profile, at a point in cell coordinates.
  [[nodiscard]] HOST_DEVICE float at(Float3 point) const {
    float here = speed;
    UNROLL
    for (int axis = 1; axis < 3; ++axis) {
      if (widths[axis] == 0) continue;
      const float across = (point[axis] + corner[axis] + 0.5F) / widths[axis];
      here *= 6 * across * (1 - across);
    }
    return here;
  }
};

// The inlet's turbulence: frozen waves that the wind carries in. Lengths are in the cells of the finest grid.
struct Gusts {
  struct Wave {
    Float3 vector;
    Float3 amplitude;  // as a share of the wind's speed
    float phase;
  };
  // For each cell: six to a wavelength.
  static constexpr float kMaxWaveNumber = 1.05F;
  const Wave* waves = nullptr;
  int count = 0;
  float travelled = 0;
  float cell = 1;  // of this grid, which leaves out the waves that are too short for it

  // `point` is in this grid's cells, from the domain's corner.
  [[nodiscard]] HOST_DEVICE Float3 at(Float3 point) const {
    const Float3 place{-travelled, (point.y + 0.5F) * cell, (point.z + 0.5F) * cell};
    Float3 sum;
    for (int i = 0; i < count && length(waves[i].vector) * cell <= kMaxWaveNumber; ++i)
      sum = sum + waves[i].amplitude * elementary::turned_sine<float>(dot(waves[i].vector, place) + waves[i].phase, 0);
    return sum;
  }
};

// The ghost cell that gives a uniform inlet the wind's velocity, as bounce-back does.
HOST_DEVICE CellState<float> inlet_state(float wind, const CellState<float>& inside) {
  return {inside.density, Float3{2 * wind, 0, 0} - inside.velocity, inside.stress};
}

// The undisturbed wind, at zero pressure.
HOST_DEVICE CellState<float> far_field_state(Float3 wind) { return {0, wind, {}}; }

// The equilibrium of far_field_state().
HOST_DEVICE float far_field_population(int direction, int dimensions, Float3 wind) {
  const float along = dot(velocity_of(direction).as<float>(), wind);
  return weight_of(direction, dimensions) * (3 * along + 4.5F * along * along - dot(wind * 1.5F, wind));
}

// A non-reflecting outlet. `outflow` is the sum of the x velocities over its cells. The pressure is zero while that
// equals the inflow; any excess is treated as a plane sound wave and given that wave's pressure. The velocity is
// extrapolated from the cell inside, without backflow, which would be unstable.
HOST_DEVICE CellState<float> outlet_state(const ExactSum& outflow, Int3 cells, float wind,
                                          const CellState<float>& inside) {
  constexpr float kInverseSoundSpeed = 1.7320508F;
  const float mean = static_cast<float>(outflow.units) / (ExactSum::kUnit * static_cast<float>(cells.y * cells.z));
  const Float3 u = inside.velocity;
  return {(mean - wind) * kInverseSoundSpeed, {max(u.x, 0.0F), u.y, u.z}, inside.stress};
}

HOST_DEVICE float outlet_population(int direction, int dimensions, const CellState<float>& outlet) {
  return equilibrium(direction, dimensions, outlet.density, outlet.velocity);
}

}  // namespace dynascope::fluid
