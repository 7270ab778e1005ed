// The eddy viscosity that needs a cell's neighbours.
//
// Away from walls it is Vreman's (Phys. Fluids 16, 2004), which vanishes in plain shear. With the wall model, attached
// boundary layers have that of Spalart and Allmaras (1994), shielded as in delayed detached-eddy simulation (Spalart
// and others, 2006). A 2D flow has no eddies to resolve, so there the latter holds everywhere.
#pragma once

#include "kernels/fluid/wall_kernels.h"
#include "kernels/fluid/wall_law.h"

namespace dynascope::fluid {

enum class Turbulence : std::uint8_t { Smagorinsky, Vreman, WallModel };

struct alignas(8) EddyCell {
  float working;   // the viscosity that the model transports
  float distance;  // to the nearest wall
};

// Eddies change slowly, so they are stepped once in this many steps.
constexpr int kEddyInterval = 4;
constexpr float kFarFromWalls = 1e4F;
constexpr float kFreeStreamRatio = 3;  // of the working viscosity to the fluid's: boundary layers start turbulent

// The smaller of two slopes, or 0 if their signs differ.
HOST_DEVICE float minmod(float a, float b) { return max(min(a, b), min(max(a, b), 0.0F)); }

// A cell and its neighbours along each axis. Arrays go from the low side to the high.
template <int Dimensions>
struct EddyStencil {
  Float3 velocity;
  Float3 gradient[Dimensions];
  EddyCell own;
  EddyCell near[Dimensions][2];
  float far[Dimensions][2];

  // `at(axis, offset)` is the index of a neighbour, or of the nearest cell that stands in for it.
  template <class T, class At>
  HOST_DEVICE void load_flow(const MomentArrays<T>& flow, At at) {
    const auto velocity_at = [&](auto i) { return flow.load(i, Dimensions).state().velocity; };
    velocity = velocity_at(at(0, 0));
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis)
      gradient[axis] = (velocity_at(at(axis, 1)) - velocity_at(at(axis, -1))) * 0.5F;
  }

  template <class At>
  HOST_DEVICE void load_eddies(const EddyCell* cells, At at) {
    own = {cells[at(0, 0)].working, cells[at(0, 0)].distance};
    UNROLL
    for (int k = 0; k < 2 * Dimensions; ++k) {
      const int sign = k % 2 * 2 - 1;
      near[k / 2][k % 2] = {cells[at(k / 2, sign)].working, cells[at(k / 2, sign)].distance};
      far[k / 2][k % 2] = cells[at(k / 2, 2 * sign)].working;
    }
  }

  [[nodiscard]] HOST_DEVICE float gradient_squared() const {
    float sum = 1e-30F;
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) sum += dot(gradient[axis], gradient[axis]);
    return sum;
  }

  [[nodiscard]] HOST_DEVICE float vorticity() const {
    Float3 curl{0, 0, gradient[0].y - gradient[1].x};
    if constexpr (Dimensions == 3) curl = {gradient[1].z - gradient[2].y, gradient[2].x - gradient[0].z, curl.z};
    return square_root(dot(curl, curl) + 1e-30F);
  }

  // Without its constant. The second invariant of the gradient's square is the sum of its squared minors.
  [[nodiscard]] HOST_DEVICE float vreman() const {
    float minors = 0;
    UNROLL
    for (int axis = 0; axis < (Dimensions == 3 ? 3 : 1); ++axis) {
      const Float3 minor = cross(gradient[axis], gradient[(axis + 1) % Dimensions]);
      minors += dot(minor, minor);
    }
    return square_root(minors * reciprocal(gradient_squared()) + 1e-30F);
  }

  // One pass of Godunov's scheme for the eikonal equation. It settles at a cell for each pass, and follows a wall that
  // moves.
  [[nodiscard]] HOST_DEVICE float next_distance() const {
    const auto nearer = [&](int axis) { return min(near[axis][0].distance, near[axis][1].distance); };
    const float third = Dimensions == 3 ? nearer(Dimensions - 1) : kFarFromWalls;
    const float low = min(nearer(0), nearer(1));
    const float high = max(nearer(0), nearer(1));
    const float least = min(low, third);
    // A neighbour that is farther than the result does not count, which is what these limits do.
    const float b = min(max(low, min(high, third)) - least, 1.0F);
    const float from_two = 0.5F * (b + square_root(2 - b * b));
    if constexpr (Dimensions == 2) return min(least + from_two, kFarFromWalls);
    const float c = min(max(high, third) - least, from_two);
    return min(least + (b + c + square_root(3 - b * b - c * c - (b - c) * (b - c))) * (1.0F / 3), kFarFromWalls);
  }

  // Advection, upwind with limited slopes, and diffusion. `rate` gains the inverse of the longest stable step.
  [[nodiscard]] HOST_DEVICE float transport(float viscosity, float& rate) const {
    constexpr float kInverseSigma = 1.5F;
    constexpr float kCb2 = 0.622F;
    float change = 0;
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      const float u = velocity[axis];
      const float low = near[axis][0].working;
      const float high = near[axis][1].working;
      const float upwind = u > 0 ? low : high;
      const float rise = own.working - upwind;
      const float slopes = minmod((u > 0 ? high : low) - own.working, rise) -
                           minmod(rise, upwind - (u > 0 ? far[axis][0] : far[axis][1]));
      const auto diffusivity = [&](float other) {
        return kInverseSigma * (viscosity + 0.5F * (1 + kCb2) * other + 0.5F * (1 - kCb2) * own.working);
      };
      change += diffusivity(low) * (low - own.working) + diffusivity(high) * (high - own.working) -
                fabsf(u) * (rise + 0.5F * slopes);
      rate += 1.5F * (fabsf(u) + diffusivity(low) + diffusivity(high));
    }
    return change;
  }
};

// The share of a cell that belongs to an attached boundary layer. The constant is that of Gritskevich and others
// (2012), since the original 8 lets go of boundary layers on cubic cells.
HOST_DEVICE float shielded_share(float viscosity, float gradient, float distance) {
  const float ratio =
      min(20 * viscosity * reciprocal(gradient * (kKarman * kKarman) * distance * distance), 1.4422496F);
  const float x = ratio * ratio * ratio;
  return x * (27 + x * x) * reciprocal(27 + 9 * x * x);  // tanh, which this meets at 3
}

HOST_DEVICE float destruction_factor(float r) {
  const auto sixth_power = [](float x) { return (x * x * x) * (x * x * x); };
  r = min(r, 2.0F);  // it is level from there on
  const float g = r + 0.3F * (sixth_power(r) - r);
  const float larger = max(g, 2.0F);
  const float t = sixth_power(min(g, 2.0F) * reciprocal(larger));
  // The sixth root of 1 + t, to 0.05%. It is scaled to give exactly 1 in the log layer.
  return 2.005019F * g * reciprocal(larger * (1 + t * (0.1616F - 0.0391F * t)));
}

struct EddyModel {
  float viscosity;
  float vreman;  // its constant

  [[nodiscard]] HOST_DEVICE float modelled(EddyCell cell) const {
    return eddy_viscosity(cell.working * max(1.0F, kMatchingHeight * reciprocal(cell.distance)), viscosity);
  }

  // Returns the cell kEddyInterval steps later. Where so long a step is unstable it takes a shorter one, which does
  // not change a steady state.
  template <int Dimensions>
  HOST_DEVICE EddyCell step(const EddyStencil<Dimensions>& s, float& eddy) const {
    constexpr float kCb1 = 0.1355F;
    constexpr float kCw1 = kCb1 / (kKarman * kKarman) + 1.5F * 1.622F;
    constexpr float kDetachedLength = 0.65F;
    const float working = s.own.working;
    const float distance = s.next_distance();
    const float turbulent = eddy_viscosity(working, viscosity);
    float share = 1;
    if constexpr (Dimensions == 3)
      share = shielded_share(turbulent + viscosity, square_root(s.gradient_squared()), distance);
    const float length = distance - (1 - share) * max(distance - kDetachedLength, 0.0F);
    const float per_area = reciprocal(length * length);
    const float log_shear = working * per_area * (1 / (kKarman * kKarman));
    const float vorticity = s.vorticity();
    const float shear =
        max(vorticity + log_shear * (1 - working * reciprocal(viscosity + turbulent)), 0.3F * vorticity);
    const float loss = kCw1 * destruction_factor(log_shear * reciprocal(shear)) * working * per_area;
    float rate = 4 * loss;
    const float change = s.transport(viscosity, rate) + (kCb1 * shear - loss) * working;
    const EddyCell next{max(working + change * reciprocal(max(rate, 1.0F / kEddyInterval)), 0.0F), distance};
    eddy = share * modelled(next);
    if constexpr (Dimensions == 3) eddy = max(eddy, vreman * s.vreman());
    return next;
  }
};

template <class T, int Dimensions>
struct StepEddies {
  static constexpr bool kIsStencil = true;
  LatticeGrid grid;
  CellMap map;
  MomentArrays<T> flow;
  EddyModel model;
  const EddyCell* from;  // null for Vreman's model alone
  EddyCell* to;
  float* eddy_times;  // what each cell adds to the relaxation time

  template <bool Transports>
  HOST_DEVICE void finish(Index i, const EddyStencil<Dimensions>& stencil) const {
    float eddy = 0;
    if constexpr (Transports) {
      const EddyCell next = model.step(stencil, eddy);
      to[i].working = next.working;
      to[i].distance = next.distance;
    } else {
      eddy = model.vreman * stencil.vreman();
    }
    eddy_times[i] = 3 * eddy;
  }

  template <class CellIndex>
  struct Neighbours {
    CellIndex i, row, layer;
    HOST_DEVICE CellIndex operator()(int axis, int offset) const {
      return i + offset * (axis == 0 ? 1 : axis == 1 ? row : layer);
    }
  };
  template <class CellIndex>
  [[nodiscard]] HOST_DEVICE Neighbours<CellIndex> neighbours_of(CellIndex i) const {
    return {i, static_cast<CellIndex>(grid.cells.x), static_cast<CellIndex>(grid.cells.x) * grid.cells.y};
  }

  // The cell stands in for its neighbours in the directions that are `cut`.
  HOST_DEVICE void step_cell(Int3 p, Index i, std::uint32_t cut) const {
    EddyStencil<Dimensions> stencil{};
    const auto at = [&](int axis, int offset) {
      const int size = grid.cells[axis];
      int to = p[axis] + (has_direction(cut, direction_along(axis, offset)) ? 0 : offset);
      if (grid.faces.periodic(axis)) to += to < 0 ? size : to >= size ? -size : 0;
      to = clamp(to, 0, size - 1);
      if (map.is_sparse()) return map.index(p + unit_step(axis) * (to - p[axis]));
      return neighbours_of(static_cast<std::uint32_t>(i))(axis, to - p[axis]);
    };
    const auto load = [&](auto index_of) {
      stencil.load_flow(flow, index_of);
      if (from != nullptr) stencil.load_eddies(from, index_of);
    };
    cut == 0 && !map.is_sparse() && is_inner(p, 0) && is_inner(p, 1) && is_inner(p, 2)
        ? load(neighbours_of(static_cast<std::uint32_t>(i)))
        : load(at);
    if (from == nullptr) return finish<false>(i, stencil);
    const auto brings_wind = [](Boundary face) { return face == Boundary::Inlet || face == Boundary::Open; };
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      const float wind = kFreeStreamRatio * model.viscosity;
      if (p[axis] == 0 && brings_wind(grid.faces.low[axis]) && stencil.velocity[axis] > 0)
        stencil.near[axis][0].working = wind;
      if (p[axis] == grid.cells[axis] - 1 && brings_wind(grid.faces.high[axis]) && stencil.velocity[axis] < 0)
        stencil.near[axis][1].working = wind;
    }
    finish<true>(i, stencil);
  }

  [[nodiscard]] HOST_DEVICE bool is_inner(Int3 p, int axis) const {
    return axis >= Dimensions || (p[axis] >= 2 && p[axis] < grid.cells[axis] - 2);
  }

  // For a cell that is inner along every axis.
  template <bool Transports, class At>
  HOST_DEVICE void step_inner_cell(Index i, At at) const {
    EddyStencil<Dimensions> stencil{};
    stencil.load_flow(flow, at);
    if constexpr (Transports) stencil.load_eddies(from, at);
    finish<Transports>(i, stencil);
  }

  HOST_DEVICE void operator()(Int3 p, Index i) const { step_cell(p, i, 0); }
};

// Multiplies the viscosities by `factor` and adds `added`, for a new time step or a new start.
struct ScaleEddies {
  EddyCell* cells;
  float* eddy_times;
  float factor;
  float added;

  HOST_DEVICE void operator()(Int3 /*p*/, Index i) const {
    eddy_times[i] *= factor;
    if (cells != nullptr)
      cells[i] = {cells[i].working * factor + added, factor == 0 ? kFarFromWalls : cells[i].distance};
  }
};

// Applies the law of the wall to the cells with cut links, after StepEddies or after the walls have changed.
template <class T, int Dimensions>
struct ModelWalls {
  StepEddies<T, Dimensions> eddies;  // `from` is null if it has not just run
  Voxels voxels;
  BoundaryConditions conditions;
  WallListPair lists;
  WallLaw law;

  struct WallSample {
    Float3 velocity;
    float height = 0;  // how far the centre of the cells lies beyond the point, along the normal
    bool is_valid = false;
  };

  // Multilinear interpolation near a cell, over the cells that are not solid. It is not valid if they weigh little.
  [[nodiscard]] HOST_DEVICE WallSample sample(Int3 p, Float3 offset, Float3 normal) const {
    const LatticeGrid& grid = eddies.grid;
    Int3 ends[2];
    Float3 share;
    UNROLL
    for (int axis = 0; axis < Dimensions; ++axis) {
      // No farther than the halo reaches.
      const float along = clamp(offset[axis], -2.0F, 1.9999F);
      const int size = grid.cells[axis];
      share[axis] = along - floorf(along);
      UNROLL
      for (int end = 0; end < 2; ++end) {
        const int at = p[axis] + static_cast<int>(floorf(along)) + end;
        ends[end][axis] = grid.faces.periodic(axis) ? (at + 2 * size) % size : clamp(at, 0, size - 1);
      }
    }
    WallSample sum;
    float total = 0;
    UNROLL
    for (int corner = 0; corner < 1 << Dimensions; ++corner) {
      const Int3 q{ends[corner % 2].x, ends[corner / 2 % 2].y, ends[corner / 4].z};
      float weight = voxels.solid(q) ? 0 : 1;
      UNROLL
      for (int axis = 0; axis < Dimensions; ++axis) weight *= (corner >> axis) % 2 == 1 ? share[axis] : 1 - share[axis];
      sum.velocity = sum.velocity + eddies.flow.load(eddies.map.index(q), Dimensions).state().velocity * weight;
      sum.height += weight * dot(Int3{corner % 2, corner / 2 % 2, corner / 4}.as<float>() - share, normal);
      total += weight;
    }
    const float scale = 1 / max(total, 0.25F);
    return {sum.velocity * scale, sum.height * scale, total >= 0.25F};
  }

  HOST_DEVICE void operator()(Index item) const {
    const WallList list = lists.list_of(item);
    const Int3 p = list.cells[item].position();
    const std::uint32_t i = eddies.map.index(p);
    const float viscosity = eddies.model.viscosity;
    float distance = kMatchingHeight;
    float wall_units = 0;
    int walls = 0;
    int samples = 0;
    list.for_each_link(item, [&](int out, Index at) {
      const Link link = list.links.items[at];
      if (link.kind() != Boundary::Body && link.kind() != Boundary::Wall && link.kind() != Boundary::Moving) return;
      ++walls;
      const Float3 c = velocity_of(out).as<float>();
      const Float3 normal = conditions.normal_of(list, p, out, at);
      const bool is_known = !(normal == Float3{});
      distance = min(distance, link.fraction() * (is_known ? -dot(c, normal) : length(c)));
      list.slips[at] = 0;
      if (!is_known) return;
      const WallSample near = sample(p, c * link.fraction() + normal * kSampleHeight, normal);
      if (!near.is_valid) return;
      Float3 velocity = near.velocity - conditions.wall_velocity(p, out, link);
      velocity = velocity - normal * dot(velocity, normal);
      const WallLaw::Line line =
          law.line_through(length(velocity) / viscosity, clamp(kSampleHeight + near.height, 0.0F, kMatchingHeight));
      list.slips[at] = line.slip * dot(c, velocity);
      wall_units += line.wall_units;
      ++samples;
    });
    if (walls == 0 && !list.cells[item].is_solid) {
      if (eddies.from != nullptr) eddies.step_cell(p, i, list.cells[item].cut);
      return;
    }
    const float slope = kKarman * viscosity * wall_units / static_cast<float>(max(samples, 1));
    distance = max(distance, 1e-3F);
    eddies.to[i] = {slope * distance, distance};
    eddies.eddy_times[i] = 3 * eddy_viscosity(slope * kMatchingHeight, viscosity);
  }
};

}  // namespace dynascope::fluid
