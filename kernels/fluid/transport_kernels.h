// Advection and diffusion of a species, such as heat or dye, between the lattice's cells. Walls add their part
// afterwards (see exchange_kernels.h).
//
// Finite volumes, with the flux through each face centred in time: Koren's limited slope along the face's normal, and
// corner transport upwind (Colella, J. Comput. Phys. 87, 1990) across it. So one step can span several of the flow's.
// The faces' velocities have a small divergence. Its term is left out, so that a uniform value stays uniform, and what
// that loses is returned (see species_balance.h).
#pragma once

#include "kernels/core/capsule.h"
#include "kernels/fluid/cell_map.h"
#include "kernels/fluid/links.h"

namespace dynascope::fluid {

constexpr float kTurbulentPrandtl = 0.9F;
// In one step of the species. Above it, a step could overshoot.
constexpr double kMaxDiffusivity = 0.1;

// A bit for each of a cell's six faces that is cut, and two flags.
struct CellKind {
  static constexpr std::uint8_t kSolid = 64;
  static constexpr std::uint8_t kNearWalls = 128;  // a cut or the domain's edge lies within two cells
  std::uint8_t bits = 0;

  static HOST_DEVICE std::uint32_t face_bit(int axis, int sign) { return 1U << (2 * axis + (sign > 0 ? 1 : 0)); }
  [[nodiscard]] HOST_DEVICE bool is_cut(int axis, int sign) const { return (bits & face_bit(axis, sign)) != 0; }
};

struct ClassifyCells {
  LatticeGrid grid;
  Voxels voxels;
  CellKind* kinds;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const std::uint32_t cut = voxels.at(p) | grid.faces.cut_directions(grid.cells, p);
    std::uint32_t bits = voxels.solid(p) ? CellKind::kSolid : 0;
    UNROLL
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const int sign = side % 2 * 2 - 1;
      if (axis >= grid.dimensions) break;
      if (has_direction(cut, direction_along(axis, sign))) bits |= CellKind::face_bit(axis, sign);
      const int far = p[axis] + 2 * sign;
      if (far < 0 || far >= grid.cells[axis] || voxels.touches_body(p + unit_step(axis) * sign))
        bits |= CellKind::kNearWalls;
    }
    kinds[i] = {static_cast<std::uint8_t>(bits)};
  }
};

// The limited change across a cell, from the changes on its upwind and its downwind side.
HOST_DEVICE float limited_slope(float upwind, float downwind) {
  const float sign = upwind < 0 ? -1.0F : 1.0F;
  const float behind = sign * upwind;
  const float ahead = sign * downwind;
  return sign * max(0.0F, min(2 * min(behind, ahead), (behind + 2 * ahead) * (1.0F / 3)));
}

// The positions up to two cells from one along each axis, wrapped round the domain.
struct NearPositions {
  int along[3][5];

  HOST_DEVICE NearPositions(Int3 p, Int3 cells) {
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      int(&own)[5] = along[axis];
      own[2] = p[axis];
      own[1] = wrapped(own[2] - 1, cells[axis]);
      own[0] = wrapped(own[1] - 1, cells[axis]);
      own[3] = wrapped(own[2] + 1, cells[axis]);
      own[4] = wrapped(own[3] + 1, cells[axis]);
    }
  }
  [[nodiscard]] HOST_DEVICE Int3 at(Int3 offset) const {
    return {along[0][offset.x + 2], along[1][offset.y + 2], along[2][offset.z + 2]};
  }
};

template <int Dimensions, bool HasEddies>
struct StepSpecies {
  static constexpr bool kIsStencil = true;
  CellMap map;
  const CellKind* kinds;
  const float* velocities;  // an array for each component
  Index plane;
  const float* eddy_times;
  float steps;        // of the flow, that it spans
  float diffusivity;  // in all of those
  const float* from;
  float* to;

  struct Cell {
    float value;
    Float3 courant;
    CellKind kind;
    float drift[Dimensions];  // what the flow along each axis takes from it in a step, to first order

    [[nodiscard]] HOST_DEVICE float drift_across(int axis) const {
      return Dimensions == 2 ? drift[1 - axis] : drift[(axis + 1) % Dimensions] + drift[(axis + 2) % Dimensions];
    }
  };

  // Dilute dye would reach subnormal numbers, which are slow on a CPU.
  static HOST_DEVICE float flushed(float value) { return fabsf(value) < 1e-20F ? 0 : value; }

  // Loads come before the choices, so that the CPU can do them in packs.
  template <bool IsNearWalls, class At>
  [[nodiscard]] HOST_DEVICE Cell cell_at(At at, Int3 offset, int skipped_axis) const {
    const auto i = at(offset);
    Cell cell{from[i], {}, IsNearWalls ? kinds[i] : CellKind{}, {}};
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      const float courant = cell.courant[axis] = (velocities + plane * axis)[i] * steps;
      if (axis == skipped_axis) continue;
      const float low = from[at(offset - unit_step(axis))];
      const float high = from[at(offset + unit_step(axis))];
      const bool is_cut = courant > 0 ? cell.kind.is_cut(axis, -1) : cell.kind.is_cut(axis, 1);
      cell.drift[axis] = (is_cut ? 0 : fabsf(courant)) * (cell.value - (courant > 0 ? low : high));
    }
    return cell;
  }

  // `at(offset)` is the index of a neighbour.
  template <bool IsNearWalls, class At>
  [[nodiscard]] HOST_DEVICE float after_step(At at) const {
    const Cell own = cell_at<IsNearWalls>(at, {}, -1);
    float change = 0;
    float least = own.value;
    float most = own.value;
    UNROLL
    for (int side = 0; side < 2 * Dimensions; ++side) {
      const int axis = side / 2;
      const int sign = side % 2 * 2 - 1;
      if (own.kind.is_cut(axis, sign)) continue;
      const Int3 step = unit_step(axis) * sign;
      const Cell other = cell_at<IsNearWalls>(at, step, axis);
      const float own_behind = own.value - from[at(step * -1)];
      const float other_behind = other.value - from[at(step * 2)];
      const float out = (own.courant[axis] + other.courant[axis]) * (0.5F * static_cast<float>(sign));
      const bool leaves = out > 0;
      const float rise = other.value - own.value;
      float mixing = diffusivity;
      if constexpr (HasEddies) {
        const float eddy = (eddy_times[at({})] + eddy_times[at(step)]) * (steps * (1 / (6 * kTurbulentPrandtl)));
        mixing = min(mixing + eddy, max(mixing, float{kMaxDiffusivity}));
      }
      const float ahead = leaves ? rise : -rise;
      float behind = leaves ? own_behind : other_behind;
      // With a wall behind it, a cell takes as much of the central slope as diffusion keeps within bounds.
      if (IsNearWalls && (leaves ? own.kind.is_cut(axis, -sign) : other.kind.is_cut(axis, sign)))
        behind = ahead * min(mixing / max(fabsf(out), 1e-20F), 1.0F);
      const float across = leaves ? own.drift_across(axis) : other.drift_across(axis);
      const float over_own = (leaves ? 0 : rise) + 0.5F * ((1 - fabsf(out)) * limited_slope(behind, ahead) - across);
      change += mixing * rise - out * over_own;
      least = min(least, other.value);
      most = max(most, other.value);
    }
    return flushed(min(max(own.value + change, least), most));
  }

  // The same, but quick where the species has not arrived: a cell that is level with its neighbours stays so.
  template <bool IsNearWalls, class At>
  [[nodiscard]] HOST_DEVICE float unless_level(At at) const {
    const float own = from[at({})];
    bool is_level = true;
    UNROLL
    for (int side = 0; side < 2 * Dimensions; ++side)
      is_level &= from[at(unit_step(side / 2) * (side % 2 * 2 - 1))] == own;
    return is_level ? flushed(own) : after_step<IsNearWalls>(at);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const CellKind kind = kinds[i];
    bool is_plain = kind.bits == 0 && !map.is_sparse();
#ifdef __CUDA_ARCH__
    // Both ways give the same, so a warp takes only one.
    is_plain = __all_sync(__activemask(), is_plain);
#endif
    if (is_plain) {
      to[i] = unless_level<false>([own = static_cast<std::uint32_t>(i), cells = map.cells](Int3 offset) {
        return own + static_cast<std::uint32_t>((offset.z * cells.y + offset.y) * cells.x + offset.x);
      });
    } else if ((kind.bits & CellKind::kSolid) != 0) {
      to[i] = from[i];
    } else {
      const NearPositions near(p, map.cells);
      const auto step_in = [&](CellMap cells) {
        return unless_level<true>([&](Int3 offset) { return cells.index(near.at(offset)); });
      };
      to[i] = map.is_sparse() ? step_in(map) : step_in({map.cells});
    }
  }
};

// How far a cell lies within the range of its neighbours.
struct Room {
  float above = 0;
  float below = 0;

  HOST_DEVICE Room(const CellMap& map, int dimensions, CellKind kind, const float* values, Int3 p, Index i) {
    for (int side = 0; side < 2 * dimensions && (kind.bits & CellKind::kSolid) == 0; ++side) {
      const int sign = side % 2 * 2 - 1;
      if (kind.is_cut(side / 2, sign)) continue;
      const float rise = values[map.index(wrapped(p + unit_step(side / 2) * sign, map.cells))] - values[i];
      above = max(above, rise);
      below = max(below, -rise);
    }
  }
};

// Moves each cell through a share of its room: up if the share is positive.
struct UseRoom {
  CellMap map;
  int dimensions;
  const CellKind* kinds;
  float share;
  const float* from;
  float* to;

  HOST_DEVICE void operator()(Int3 p, Index i) const {
    const Room room(map, dimensions, kinds[i], from, p, i);
    to[i] = from[i] + share * (share > 0 ? room.above : room.below);
  }
};

struct FillSpecies {
  float value;
  float* values;

  HOST_DEVICE void operator()(Int3 /*p*/, Index i) const { values[i] = value; }
};

struct PaintSpecies {
  Capsule capsule;
  Int3 corner;
  CellMap map;
  float value;
  float* values;

  HOST_DEVICE void operator()(Int3 p, Index /*in_box*/) const {
    if (capsule.covers(corner + p) && map.stores(corner + p)) values[map.index(corner + p)] = value;
  }
};

}  // namespace dynascope::fluid
