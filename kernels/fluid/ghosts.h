// A tunnel's faces, as cells just outside it. A step of moments takes these in its stride, where stepping every face
// cell a second time would cost as much as the rest of the lattice.
#pragma once

#include "kernels/fluid/collision.h"
#include "kernels/fluid/links.h"

namespace dynascope::fluid {

// The outlet's pressure is zero while as much leaves as enters. A surplus is a sound wave, and gets that wave's
// pressure, so that it leaves without an echo.
HOST_DEVICE float outlet_density(const ExactSum& outflow, Int3 cells, float wind) {
  constexpr float kSlowness = 1.7320508F;  // 1 / speed of sound
  const float mean = static_cast<float>(outflow.units) / (ExactSum::kUnit * static_cast<float>(cells.y * cells.z));
  return (mean - wind) * kSlowness;
}

// Backflow at the outlet would feed on itself.
HOST_DEVICE Float3 outward(Float3 velocity) { return {max(velocity.x, 0.0F), velocity.y, velocity.z}; }

struct Ghosts {
  Faces faces;  // open faces, the outlet and a uniform inlet; the rest count as periodic
  float wind = 0;
  const ExactSum* outflow = nullptr;

  // The cell that a position at most one outside the grid takes its state from.
  [[nodiscard]] HOST_DEVICE int source(int at, int size, int axis) const {
    if (at < 0) return faces.low[axis] == Boundary::Periodic ? size - 1 : 0;
    if (at >= size) return faces.high[axis] == Boundary::Periodic ? 0 : size - 1;
    return at;
  }
  [[nodiscard]] HOST_DEVICE Int3 source(Int3 p, Int3 cells) const {
    return {source(p.x, cells.x, 0), source(p.y, cells.y, 1), source(p.z, cells.z, 2)};
  }

  // The inlet's ghost makes the velocity on the face that of the wind, as bounce-back does.
  [[nodiscard]] HOST_DEVICE CellState<float> beyond(Boundary face, Int3 cells, const CellState<float>& inside) const {
    if (face == Boundary::Periodic) return inside;
    if (face == Boundary::Inlet) return {inside.density, Float3{2 * wind, 0, 0} - inside.velocity, inside.stress};
    if (face == Boundary::Open) return {0, {wind, 0, 0}, {}};
    return {outlet_density(*outflow, cells, wind), outward(inside.velocity), inside.stress};
  }
};

}  // namespace dynascope::fluid
