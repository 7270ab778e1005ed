// Advection and diffusion of a scalar between 0 and 1: heat or dye.
//
// Finite differences on the lattice's cells. Advection is third-order upwind with Koren's limiter, so the scalar keeps
// within its bounds however little it diffuses.
#pragma once

#include "kernels/fluid/links.h"

namespace dynascope::fluid {

// The Dirichlet value on each wall, or kInsulated for no flux.
struct ScalarWalls {
  static constexpr float kInsulated = -1;
  Float3 low{kInsulated, kInsulated, kInsulated};
  Float3 high{kInsulated, kInsulated, kInsulated};
  float body = kInsulated;
  int streaks = 0;  // above 0, the upstream face holds that many bands of 1 across y, round the middle height
};

// The limited change across a cell, from the changes on its upwind and its downwind side.
HOST_DEVICE float limited_slope(float upwind, float downwind) {
  const float sign = upwind < 0 ? -1.0F : 1.0F;
  const float behind = sign * upwind;
  const float ahead = sign * downwind;
  return sign * max(0.0F, min(2 * min(behind, ahead), (behind + 2 * ahead) * (1.0F / 3)));
}

// The change of a cell in one step from transport along one axis, on a five-point stencil.
HOST_DEVICE float advect_diffuse(float far_low, float low, float own, float high, float far_high, float speed,
                                 float diffusivity) {
  const bool is_positive = speed >= 0;
  const float upwind = is_positive ? low : high;
  const float further = upwind - (is_positive ? far_low : far_high);
  const float behind = own - upwind;
  const float ahead = (is_positive ? high : low) - own;
  return diffusivity * (ahead - behind) -
         fabsf(speed) * (behind + 0.5F * (limited_slope(behind, ahead) - limited_slope(further, behind)));
}

struct StepScalar {
  LatticeGrid grid;
  Voxels voxels;
  ScalarWalls walls;
  float diffusivity;
  const Float3* velocities;
  const float* from;
  float* to;

  // The condition between a cell and its neighbour in this direction: kInsulated, a value, or kNoWall.
  static constexpr float kNoWall = -2;
  [[nodiscard]] HOST_DEVICE float wall(Int3 p, int axis, int sign) const {
    const int direction = direction_along(axis, sign);
    if (!has_direction(grid.faces.cut_directions(grid.cells, p), direction))
      return has_direction(voxels.at(p), direction) ? walls.body : kNoWall;
    if (sign > 0 || axis != 0 || walls.streaks == 0) return sign > 0 ? walls.high[axis] : walls.low[axis];
    const int phase = (2 * p.y + 1) * walls.streaks * 2 / grid.cells.y % 4;
    const int height = 2 * p.z + 1 - grid.cells.z;
    return (phase == 1 || phase == 2) && max(height, -height) * 2 * walls.streaks <= grid.cells.y + 2 * walls.streaks
               ? 1
               : 0;
  }

  // The next two values in this direction. Beyond a wall they are extrapolated linearly.
  HOST_DEVICE void load_stencil(Int3 p, float own, int axis, int sign, float& near, float& far) const {
    const auto beyond = [&](float value) {
      const float condition = wall(p, axis, sign);
      if (condition != kNoWall) return condition == ScalarWalls::kInsulated ? value : 2 * condition - value;
      p[axis] = wrapped(p[axis] + sign, grid.cells[axis]);
      return from[cell_index(grid.cells, p)];
    };
    const bool is_blocked = wall(p, axis, sign) != kNoWall;
    near = beyond(own);
    far = is_blocked ? 2 * near - own : beyond(near);
  }

  // Whether no body cuts its stencil.
  [[nodiscard]] HOST_DEVICE bool is_clear_of_bodies(Int3 p) const {
    if (!contains(voxels.cells + Int3{2, 2, 2}, p - voxels.corner + Int3{1, 1, 1})) return true;
    bool is_cut = voxels.touches_body(p);
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      is_cut = is_cut || voxels.touches_body(p - unit_step(axis)) || voxels.touches_body(p + unit_step(axis));
    return !is_cut;
  }

  // For a cell that is clear of bodies, and at least two from every face.
  template <int Dimensions>
  static HOST_DEVICE float after_open_step(const float* own, Float3 velocity, Int3 cells, float diffusivity) {
    float change = 0;
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      const Index stride = cell_index(cells, unit_step(axis));
      change += advect_diffuse(own[-2 * stride], own[-stride], own[0], own[stride], own[2 * stride], velocity[axis],
                               diffusivity);
    }
    return flush_tiny(own[0] + change);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Int3 margin{2, 2, grid.dimensions == 3 ? 2 : 0};
    if (contains(upper_corner(grid.cells - margin * 2, {}), p - margin) && is_clear_of_bodies(p)) {
      to[i] = grid.dimensions == 3 ? after_open_step<3>(from + i, velocities[i], grid.cells, diffusivity)
                                   : after_open_step<2>(from + i, velocities[i], grid.cells, diffusivity);
    } else {
      step_by_walls(p, i);
    }
  }

  HOST_DEVICE void step_by_walls(Int3 p, Index i) const {
    const float own = from[i];
    if (voxels.solid(p)) {
      to[i] = walls.body == ScalarWalls::kInsulated ? own : walls.body;
      return;
    }
    float change = 0;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == grid.dimensions) break;
      float far_low;
      float low;
      float high;
      float far_high;
      load_stencil(p, own, axis, -1, low, far_low);
      load_stencil(p, own, axis, 1, high, far_high);
      change += advect_diffuse(far_low, low, own, high, far_high, velocities[i][axis], diffusivity);
    }
    to[i] = flush_tiny(own + change);
  }

  // Dilute dye would reach subnormal numbers, which are slow on a CPU.
  static HOST_DEVICE float flush_tiny(float value) { return fabsf(value) < 1e-20F ? 0 : value; }
};

// Adds what eddies mix between neighbouring cells in a step. None of that passes through a wall.
struct MixScalar {
  static constexpr float kTurbulentPrandtl = 0.9F;
  LatticeGrid grid;
  Voxels voxels;
  const float* eddy_times;
  float max_diffusivity;
  const float* from;
  float* to;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    if (voxels.solid(p)) return;
    const std::uint32_t cut = voxels.at(p) | grid.faces.cut_directions(grid.cells, p);
    float change = 0;
    UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const int sign = side % 2 * 2 - 1;
      if (axis >= grid.dimensions || has_direction(cut, direction_along(axis, sign))) continue;
      const Index other =
          i + (wrapped(p[axis] + sign, grid.cells[axis]) - p[axis]) * cell_index(grid.cells, unit_step(axis));
      change += min((eddy_times[i] + eddy_times[other]) * (1 / (6 * kTurbulentPrandtl)), max_diffusivity) *
                (from[other] - from[i]);
    }
    to[i] = StepScalar::flush_tiny(to[i] + change);
  }
};

}  // namespace dynascope::fluid
