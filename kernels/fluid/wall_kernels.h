// The boundary conditions on cut links, and the kernels that apply them to each kind of storage.
#pragma once

#include <cfloat>

#include "kernels/core/atomic.h"
#include "kernels/fluid/open_boundaries.h"
#include "kernels/fluid/step.h"

namespace dynascope::fluid {

// The global sums of one step. They are triple-buffered: one is read, one is summed and one is cleared.
struct StepSums {
  ExactSum outflow;
  ExactSum leak;  // the mass created by interpolated bounce-back
};

// The velocity that each cell of the downstream face has before a step, and their sum.
struct SampleOutlet {
  FlowView flow;
  bool are_given;  // the step has written the velocities, which saves reading the lattice
  const std::uint8_t* is_open;
  Float3* velocities;
  ExactSum* outflow;
  Index first;

  HOST_DEVICE void operator()(Index item) const {
    const Index i = first + item;
    const Int3 p{flow.cells.x - 1, static_cast<int>(i) % flow.cells.y, static_cast<int>(i) / flow.cells.y};
    if (!are_given) velocities[i] = flow.read(p).velocity;
    ExactSum term;
    term.add(is_open[i] != 0 ? velocities[i].x : 0);
    atomic_add(*outflow, term);
  }
};

struct SampleGusts {
  Gusts gusts;
  Float3 corner;
  int rows;
  Float3* out;

  HOST_DEVICE void operator()(Index i) const {
    out[i] = gusts.at(corner + Int3{0, static_cast<int>(i) % rows, static_cast<int>(i) / rows}.as<float>());
  }
};

struct BoundaryConditions {
  Faces faces;
  Int3 cells;
  int dimensions;
  Wind wind;
  const Float3* gusts;                  // of each cell of the inlet, or null
  const RigidVelocity<float>* motions;  // of each body
  bool has_motion;                      // otherwise the table need not be read
  Wind transpiration;                   // the flow that the mesh lets through its surface
  bool is_central;                      // which interpolation curved walls use
  float leak_scale;  // 1 / the sum of the weights of the body's links; 0 disables the mass correction
  float mass_sink;   // what that correction removes in each step, beyond the leak
  const Float3* outlet_velocities;
  const Float3* opening_velocities;
  const StepSums* last;
  StepSums* current;
  StepSums* next;

  [[nodiscard]] HOST_DEVICE CellState<float> outlet_at(Int3 p) const {
    return outlet_state(current->outflow, cells, wind.speed, {0, outlet_velocities[p.z * cells.y + p.y], {}});
  }

  // Of the fluid on a body's surface.
  [[nodiscard]] HOST_DEVICE Float3 surface_velocity(int body, Float3 point) const {
    Float3 velocity = has_motion ? motions[body].at(point) : Float3{};
    if (transpiration.speed != 0) velocity = velocity + transpiration.direction * transpiration.at(point);
    return velocity;
  }

  [[nodiscard]] HOST_DEVICE Float3 wall_velocity(Int3 p, int out, Link link) const {
    const Float3 point = p.as<float>() + velocity_of(out).as<float>() * link.fraction();
    if (link.kind() == Boundary::Inlet)
      return (Float3{1, 0, 0} + (gusts != nullptr ? gusts[p.z * cells.y + p.y] : Float3{})) * wind.at(point);
    if (link.kind() == Boundary::Opening) return opening_velocities[link.body()];
    if (link.kind() == Boundary::Moving) return wind.velocity();
    return link.kind() == Boundary::Body && link.body() != kDrawnBody ? surface_velocity(link.body(), point) : Float3{};
  }

  // Towards the fluid. It is zero where the wall has no known direction: on drawn cells, and in the domain's edges.
  [[nodiscard]] HOST_DEVICE Float3 normal_of(const WallList& list, Int3 p, int out, Index at) const {
    const Int3 c = velocity_of(out);
    if (list.links.items[at].kind() != Boundary::Body) {
      const Int3 inward = faces.tangential_part(cells, p, c) - c;
      return dot(inward, inward) == 1 ? inward.as<float>() : Float3{};
    }
    Float3 normal = mesh::PackedNormal{list.normals[at]}.value();
    if (dimensions == 2) normal.z = 0;
    return normal * ((dot(normal, c.as<float>()) > 0 ? -1.0F : 1.0F) / max(length(normal), 1e-20F));
  }

  // Interpolated bounce-back. The central form (Ginzburg, Verhaeghe and d'Humieres, 2008) puts the wall in the same
  // place at every viscosity; the other (Bouzidi, Firdaouss and Lallemand, 2001) never extrapolates. `wall_term` is the
  // moving wall's term in half-way bounce-back.
  template <class Neighbourhood>
  [[nodiscard]] HOST_DEVICE float interpolated(const Neighbourhood& neighbourhood, int out, float q,
                                               bool has_second_cell, float sent, float wall_term) const {
    if (q == 0.5F || (q < 0.5F && !has_second_cell)) return sent + wall_term;
    if (is_central && has_second_cell)
      return sent +
             ((1 - 2 * q) * (neighbourhood.from_upstream(out) - neighbourhood.sent(opposite(out))) + 2 * wall_term) /
                 (1 + 2 * q);
    if (q < 0.5F) return 2 * q * sent + (1 - 2 * q) * neighbourhood.from_upstream(out) + wall_term;
    return (sent + wall_term + (2 * q - 1) * neighbourhood.sent(opposite(out))) / (2 * q);
  }

  // What Bouzidi's form lacks to be exact for a linear shear over a wall that moves: the change of the equilibrium's
  // even part along the link, and the odd part of the non-equilibrium. Both go with the wall's speed, and at low
  // viscosity they would add a fifth to the friction of a modelled wall that is tilted to the grid.
  template <class Neighbourhood>
  [[nodiscard]] HOST_DEVICE float shear_correction(const Neighbourhood& neighbourhood, int out, float q) const {
    const Float3 c = velocity_of(out).as<float>();
    const float weight = weight_of(out, dimensions);
    const Float3 u = neighbourhood.velocity;
    const Float3 rise = u - neighbourhood.velocity_upstream(out);
    const float change = weight * (9 * dot(c, u) * dot(c, rise) - 3 * dot(u, rise));
    const float odd = 0.5F * (neighbourhood.sent(out) - neighbourhood.sent(opposite(out))) - 3 * weight * dot(c, u);
    return q < 0.5F ? (2 - 2 * q) * change - 2 * odd : change - odd / q;
  }

  // The population that returns along the link that leaves `cell` in the direction `out`.
  template <class Neighbourhood>
  [[nodiscard]] HOST_DEVICE float returned(const WallList& list, WallCell cell, int out, Index at,
                                           const Neighbourhood& neighbourhood, ExactSum& leak) const {
    // All three loads are issued before any is used, so that their latencies overlap on a GPU.
    const Link link = list.links.items[at];
    const float previous = list.previous[at];
    const float sent = neighbourhood.sent(out);
    const Boundary kind = link.kind();
    const Int3 p = cell.position();
    const Int3 c = velocity_of(out);
    if (kind == Boundary::Open) return far_field_population(opposite(out), dimensions, wind.velocity());
    if (kind == Boundary::Outlet) return outlet_population(opposite(out), dimensions, outlet_at(p));
    if (kind == Boundary::Slip) {
      const Int3 along = faces.tangential_part(cells, p, c);
      return neighbourhood.sent_by(wrapped(p + along, cells), direction_of(c - along * 2));
    }
    const float weight = weight_of(out, dimensions);
    float wall_speed = dot(c.as<float>(), wall_velocity(p, out, link));
    if (list.slips != nullptr) wall_speed += list.slips[at];
    const float wall_term = -6 * weight * wall_speed;
    const bool has_second_cell = !has_direction(cell.cut, opposite(out));
    float reflected = interpolated(neighbourhood, out, link.fraction(), has_second_cell, sent, wall_term);
    if constexpr (Neighbourhood::kHasStates) {
      if (list.slips != nullptr && has_second_cell && link.meets_triangle())
        reflected += shear_correction(neighbourhood, out, link.fraction());
    }
    if (kind == Boundary::Body) {
      list.sent[at] = sent;
      if (leak_scale != 0) {
        leak.add(reflected - sent);
        reflected -= (static_cast<float>(last->leak.units) / ExactSum::kUnit + mass_sink) * leak_scale * weight;
      }
    }
    // Plain bounce-back conserves a staggered momentum, which changes sign every cell and every step. A sudden start
    // excites it, and it can exceed the drag. Returning the mean of two steps damps it, and does not change steady
    // flow.
    list.previous[at] = reflected;
    return fabsf(previous) <= FLT_MAX ? 0.5F * (reflected + previous) : reflected;
  }
};

// The inner and outer lists as one range of items, since either alone is too small to fill a GPU.
struct WallListPair {
  WallList inner;
  WallList outer;

  [[nodiscard]] HOST_DEVICE Index count() const { return inner.own_count + outer.own_count; }
  // Returns the item's list, and converts `item` to an index into that list.
  [[nodiscard]] HOST_DEVICE WallList list_of(Index& item) const {
    const bool is_inner = item < inner.own_count;
    item += is_inner ? inner.first_own : outer.first_own - inner.own_count;
    return is_inner ? inner : outer;
  }

  // Calls work(list, cell, direction, link index) for one thread's part of a cell's cut links. On a GPU several threads
  // share a cell, since one would wait for each link's loads in sequence.
  template <class Work>
  HOST_DEVICE void for_each_link_of_thread(Index item, int threads_per_cell, Work work) const {
    Index i = threads_per_cell == 1 ? item : static_cast<std::uint32_t>(item) / threads_per_cell;
    const auto thread = static_cast<int>(item - i * threads_per_cell);
    if (i >= count()) return;
    const WallList list = list_of(i);
    Index at = list.links.first(i) + thread;
    const WallCell cell = list.cells[i];
    std::uint32_t rest = cell.cut;
    for (int k = 0; k < thread; ++k) rest &= rest - 1;
    for (; rest != 0; at += threads_per_cell) {
      work(list, cell, lowest_bit(rest), at);
      for (int k = 0; k < threads_per_cell; ++k) rest &= rest - 1;
    }
  }
};

// The first of two passes after streaming. One would overwrite slots that neighbouring cells still need.
template <class T>
struct ComputeBoundaryValues {
  Populations<T> populations;
  BoundaryConditions conditions;
  WallListPair lists;
  int threads_per_cell;

  struct Neighbourhood {
    static constexpr bool kHasStates = false;
    const Populations<T>& populations;
    Int3 p;

    [[nodiscard]] HOST_DEVICE float sent_by(Int3 cell, int direction) const {
      return value_of(populations.arriving(wrapped(cell + velocity_of(direction), populations.cells), direction));
    }
    [[nodiscard]] HOST_DEVICE float sent(int direction) const { return sent_by(p, direction); }
    [[nodiscard]] HOST_DEVICE float from_upstream(int direction) const {
      return value_of(populations.arriving(p, direction));
    }
  };

  HOST_DEVICE void operator()(Index item) const {
    ExactSum leak;
    lists.for_each_link_of_thread(
        item, threads_per_cell,
        [&](const WallList& list, WallCell cell, int out, Index at) __attribute__((always_inline)) {
          if (!cell.is_solid)
            list.returned[at] =
                conditions.returned(list, cell, out, at, Neighbourhood{populations, cell.position()}, leak);
        });
    if (item == 0) *conditions.next = {};
    if (conditions.leak_scale != 0) atomic_add(conditions.current->leak, leak);
  }
};

// The second pass. Solid cells receive the populations of fluid at rest, which keeps their values bounded.
template <class T>
struct StoreBoundaryValues {
  Populations<T> populations;
  BoundaryConditions conditions;
  WallListPair lists;
  int threads_per_cell;
  const WallCell* open_cells;  // further items, whose links all end at open faces or the outlet
  std::uint32_t step;

  HOST_DEVICE void store_open(WallCell cell) const {
    const Int3 p = cell.position();
    const Dither dither(cell_index(populations.cells, p), ~step);
    const bool is_last = p.x == populations.cells.x - 1 && conditions.faces.high.x == Boundary::Outlet;
    const CellState<float> outlet = is_last ? conditions.outlet_at(p) : CellState<float>{};
    UNROLL
    for (int out = 1; out < kDirections; ++out) {
      if (!has_direction(cell.cut, out)) continue;
      const int in = opposite(out);
      store_value(populations.arriving(p, in),
                  is_last && velocity_of(out).x > 0
                      ? outlet_population(in, conditions.dimensions, outlet)
                      : far_field_population(in, conditions.dimensions, conditions.wind.velocity()),
                  dither.draw(in));
    }
  }

  HOST_DEVICE void operator()(Index item) const {
    if (item >= lists.count() * threads_per_cell)
      return store_open(open_cells[item - lists.count() * threads_per_cell]);
    lists.for_each_link_of_thread(item, threads_per_cell,
                                  [&](const WallList& list, WallCell cell, int out, Index at)
                                      __attribute__((always_inline)) {
                                        const Dither dither(cell_index(populations.cells, cell.position()), ~step);
                                        store_value(populations.arriving(cell.position(), opposite(out)),
                                                    cell.is_solid ? 0 : list.returned[at], dither.draw(opposite(out)));
                                      });
  }
};

// A step of moments preserves the old copy, so each boundary cell is stepped again with its boundary conditions.
template <class T, int Dimensions>
struct RecomputeWallMoments {
  StepMoments<T, Dimensions> plain;
  BoundaryConditions conditions;
  WallListPair lists;

  struct Neighbourhood {
    static constexpr bool kHasStates = true;
    const StepMoments<T, Dimensions>& plain;
    Int3 p;
    Float3 velocity;
    const float* arrived;
    const float* own;

    [[nodiscard]] HOST_DEVICE Float3 velocity_upstream(int direction) const {
      return plain.state_at(wrapped(p - velocity_of(direction), plain.step.flow.cells)).velocity;
    }
    [[nodiscard]] HOST_DEVICE float sent_by(Int3 cell, int direction) const {
      float f[kDirections];
      plain.leaving(cell, f);
      return f[direction];
    }
    [[nodiscard]] HOST_DEVICE float sent(int direction) const { return own[direction]; }
    [[nodiscard]] HOST_DEVICE float from_upstream(int direction) const { return arrived[direction]; }
  };

  HOST_DEVICE void recompute(Index i, ExactSum& leak) const {
    const WallList list = lists.list_of(i);
    const WallCell cell = list.cells[i];
    const std::uint32_t index = plain.step.flow.map().index(cell.position());
    if (cell.is_solid) return plain.store(index, {});
    float arrived[kDirections];
    float own[kDirections];
    plain.arriving_uncut(cell.position(), cell.cut, arrived);
    const CellState<float> state = plain.state_at(cell.position());
    reconstruct<Dimensions>(state, own);
    list.for_each_link(i, [&](int out, Index at) {
      arrived[opposite(out)] = list.returned[at] = conditions.returned(
          list, cell, out, at, Neighbourhood{plain, cell.position(), state.velocity, arrived, own}, leak);
    });
    plain.finish(cell.position(), index, arrived);
  }

  [[nodiscard]] HOST_DEVICE const RecomputeWallMoments& prepared() const { return *this; }
  // Returns the leak, in the units of an ExactSum.
  HOST_DEVICE std::int64_t operator()(Index item) const {
    ExactSum leak;
    if (item < lists.count()) recompute(item, leak);
    if (item == 0) *conditions.next = {};
    return leak.units;
  }
};

struct SumLinks {
  struct Result {
    ExactSum body_weight;
    ExactSum delayed_mass;
    HOST_DEVICE void merge(const Result& other) {
      body_weight.merge(other.body_weight);
      delayed_mass.merge(other.delayed_mass);
    }
  };
  WallList list;
  int dimensions;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    list.for_each_link(list.first_own + i, [&](int out, Index at) {
      if (list.links.items[at].kind() == Boundary::Body) result.body_weight.add(weight_of(out, dimensions));
      if (fabsf(list.previous[at]) <= FLT_MAX) result.delayed_mass.add(0.5F * list.previous[at]);
    });
  }
};

}  // namespace dynascope::fluid
