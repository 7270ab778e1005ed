// What walls return along cut links, and how that reaches the lattice in each kind of storage.
#pragma once

#include <cfloat>

#include "kernels/core/atomic.h"
#include "kernels/fluid/open_boundaries.h"
#include "kernels/fluid/step.h"

namespace dynascope::fluid {

// The sums of one step. Three take turns: one is read, one is summed and one is cleared.
struct Ledger {
  ExactSum outflow;
  ExactSum leak;  // the mass that curved walls made
};

// The velocity that each cell of the downstream face has before a step, and their sum.
struct SampleOutlet {
  Flow flow;
  bool are_given;  // by the step, which saves picking them out of the lattice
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

struct WallRules {
  Faces faces;
  Int3 cells;
  int dimensions;
  Wind wind;
  RigidVelocity<float> motion;
  bool is_central;   // which interpolation curved walls use
  float leak_share;  // 1 / the sum of the weights of the body's links; 0 lets the leak be
  const Float3* outlet_velocities;
  const Ledger* last;
  Ledger* present;
  Ledger* next;

  [[nodiscard]] HOST_DEVICE CellState<float> outlet_at(Int3 p) const {
    return outlet_state(present->outflow, cells, wind.speed, {0, outlet_velocities[p.z * cells.y + p.y], {}});
  }

  [[nodiscard]] HOST_DEVICE Float3 wall_velocity(Int3 p, int out, Link link) const {
    const Float3 point = p.as<float>() + velocity_of(out).as<float>() * link.fraction();
    if (link.kind() == Boundary::Inlet) return {wind.at(faces, cells, point), 0, 0};
    if (link.kind() == Boundary::Moving) return {wind.speed, 0, 0};
    return link.kind() == Boundary::Body && link.body() != kDrawnBody ? motion.at(point) : Float3{};
  }

  // Bounce-back from a wall at any distance. The central form (Ginzburg, Verhaeghe and d'Humieres, 2008) puts the wall
  // in the same place at every viscosity; the other (Bouzidi, Firdaouss and Lallemand, 2001) only ever interpolates.
  // `push` is what a moving wall adds half-way along.
  template <class Around>
  [[nodiscard]] HOST_DEVICE float interpolated(const Around& around, int out, float q, bool has_room, float sent,
                                               float push) const {
    if (q == 0.5F || (q < 0.5F && !has_room)) return sent + push;
    if (is_central && has_room)
      return sent + ((1 - 2 * q) * (around.behind(out) - around.sent(opposite(out))) + 2 * push) / (1 + 2 * q);
    if (q < 0.5F) return 2 * q * sent + (1 - 2 * q) * around.behind(out) + push;
    return (sent + push + (2 * q - 1) * around.sent(opposite(out))) / (2 * q);
  }

  // What comes back along the link that leaves `cell` in the direction `out`.
  template <class Around>
  [[nodiscard]] HOST_DEVICE float returned(const WallList& list, WallCell cell, int out, Index at, const Around& around,
                                           ExactSum& leak) const {
    // All three are asked for before any is needed, so that a GPU waits once.
    const Link link = list.links.items[at];
    const float earlier = list.held[at];
    const float sent = around.sent(out);
    const Boundary kind = link.kind();
    const Int3 p = cell.place();
    const Int3 c = velocity_of(out);
    if (kind == Boundary::Open) return far_field_population(opposite(out), dimensions, wind.speed);
    if (kind == Boundary::Outlet) return outlet_population(opposite(out), dimensions, outlet_at(p));
    if (kind == Boundary::Slip) {
      const Int3 along = faces.sliding_part(cells, p, c);
      return around.sent_by(wrapped(p + along, cells), direction_of(c - along * 2));
    }
    const float weight = weight_of(out, dimensions);
    const float push = -6 * weight * dot(c.as<float>(), wall_velocity(p, out, link));
    float made = interpolated(around, out, link.fraction(), !has_direction(cell.cut, opposite(out)), sent, push);
    if (kind == Boundary::Body) {
      list.sent[at] = sent;
      if (leak_share != 0) {
        leak.add(made - sent);
        made -= static_cast<float>(last->leak.units) / ExactSum::kUnit * leak_share * weight;
      }
    }
    // Plain bounce-back conserves a momentum that changes sign every cell and every step, which a sudden start excites
    // and which can swamp the drag. Returning the mean of two steps absorbs it, and leaves steady flow as it is.
    list.held[at] = made;
    return fabsf(earlier) <= FLT_MAX ? 0.5F * (made + earlier) : made;
  }

  HOST_DEVICE void close_accounts(Index item, ExactSum leak) const {
    if (item == 0) *next = {};
    if (leak_share != 0) atomic_add(present->leak, leak);
  }
};

// The cells near the body and those elsewhere, as one run of items. Either is too few to fill a GPU.
struct BothLists {
  WallList inner;
  WallList outer;

  [[nodiscard]] HOST_DEVICE Index count() const { return inner.own_count + outer.own_count; }
  // Turns the item into a place in the list that it returns.
  [[nodiscard]] HOST_DEVICE WallList list_of(Index& item) const {
    const bool is_inner = item < inner.own_count;
    item += is_inner ? inner.first_own : outer.first_own - inner.own_count;
    return is_inner ? inner : outer;
  }

  // Calls work(list, cell, direction, the link's number) for one share of one cell's cut directions. On a GPU a cell
  // is shared between several threads, as one would wait for each link's memory in turn.
  template <class Work>
  HOST_DEVICE void for_each_in_share(Index item, int shares, Work work) const {
    Index i = shares == 1 ? item : static_cast<std::uint32_t>(item) / shares;
    const auto share = static_cast<int>(item - i * shares);
    if (i >= count()) return;
    const WallList list = list_of(i);
    Index at = list.links.first(i) + share;
    const WallCell cell = list.cells[i];
    std::uint32_t rest = cell.cut;
    for (int k = 0; k < share; ++k) rest &= rest - 1;
    for (; rest != 0; at += shares) {
      work(list, cell, lowest_bit(rest), at);
      for (int k = 0; k < shares; ++k) rest &= rest - 1;
    }
  }
};

// After populations have streamed, in two passes, since a cell's slots hold what its neighbours need.
template <class T>
struct FindReturns {
  Populations<T> populations;
  WallRules rules;
  BothLists lists;
  int shares;

  struct Around {
    const Populations<T>& populations;
    Int3 p;

    [[nodiscard]] HOST_DEVICE float sent_by(Int3 cell, int direction) const {
      return value_of(populations.arriving(wrapped(cell + velocity_of(direction), populations.cells), direction));
    }
    [[nodiscard]] HOST_DEVICE float sent(int direction) const { return sent_by(p, direction); }
    [[nodiscard]] HOST_DEVICE float behind(int direction) const { return value_of(populations.arriving(p, direction)); }
  };

  HOST_DEVICE void operator()(Index item) const {
    ExactSum leak;
    lists.for_each_in_share(
        item, shares, [&](const WallList& list, WallCell cell, int out, Index at) __attribute__((always_inline)) {
          if (!cell.is_solid)
            list.returned[at] = rules.returned(list, cell, out, at, Around{populations, cell.place()}, leak);
        });
    rules.close_accounts(item, leak);
  }
};

// Solid cells get still fluid, which keeps what they hold harmless.
template <class T>
struct DeliverReturns {
  Populations<T> populations;
  WallRules rules;
  BothLists lists;
  int shares;
  const WallCell* open_cells;  // further items, whose links all end at open faces or the outlet
  std::uint32_t step;

  HOST_DEVICE void deliver_open(WallCell cell) const {
    const Int3 p = cell.place();
    const Dither dither(cell_index(populations.cells, p), ~step);
    const bool is_last = p.x == populations.cells.x - 1 && rules.faces.high.x == Boundary::Outlet;
    const CellState<float> outlet = is_last ? rules.outlet_at(p) : CellState<float>{};
    UNROLL
    for (int out = 1; out < kDirections; ++out) {
      if (!has_direction(cell.cut, out)) continue;
      const int in = opposite(out);
      put(populations.arriving(p, in),
          is_last && velocity_of(out).x > 0 ? outlet_population(in, rules.dimensions, outlet)
                                            : far_field_population(in, rules.dimensions, rules.wind.speed),
          dither.draw(in));
    }
  }

  HOST_DEVICE void operator()(Index item) const {
    if (item >= lists.count() * shares) return deliver_open(open_cells[item - lists.count() * shares]);
    lists.for_each_in_share(item, shares,
                            [&](const WallList& list, WallCell cell, int out, Index at) __attribute__((always_inline)) {
                              const Dither dither(cell_index(populations.cells, cell.place()), ~step);
                              put(populations.arriving(cell.place(), opposite(out)),
                                  cell.is_solid ? 0 : list.returned[at], dither.draw(opposite(out)));
                            });
  }
};

// The step of moments left the old ones as they were, so a cell by a wall is simply stepped again.
template <class T, int Dimensions>
struct RedoMoments {
  StepMoments<T, Dimensions> plain;
  WallRules rules;
  BothLists lists;

  struct Around {
    const StepMoments<T, Dimensions>& plain;
    const float* arrived;
    const float* own;

    [[nodiscard]] HOST_DEVICE float sent_by(Int3 cell, int direction) const {
      float f[kDirections];
      plain.leaving(cell, f);
      return f[direction];
    }
    [[nodiscard]] HOST_DEVICE float sent(int direction) const { return own[direction]; }
    [[nodiscard]] HOST_DEVICE float behind(int direction) const { return arrived[direction]; }
  };

  HOST_DEVICE void redo(Index i, ExactSum& leak) const {
    const WallList list = lists.list_of(i);
    const WallCell cell = list.cells[i];
    const Index index = cell_index(rules.cells, cell.place());
    if (cell.is_solid) return plain.store(index, {});
    float arrived[kDirections];
    float own[kDirections];
    plain.arriving_round(cell.place(), arrived);
    plain.leaving(cell.place(), own);
    list.for_each_link(i, [&](int out, Index at) {
      arrived[opposite(out)] = list.returned[at] =
          rules.returned(list, cell, out, at, Around{plain, arrived, own}, leak);
    });
    plain.finish(cell.place(), index, arrived);
  }

  HOST_DEVICE void operator()(Index item) const {
    ExactSum leak;
    if (item < lists.count()) redo(item, leak);
    rules.close_accounts(item, leak);
  }
};

// The momentum that the last step gave to one body, in the form that holds for a moving wall (Wen, Zhang, Tu, Wang and
// Fang, J. Comput. Phys. 266, 2014). Moments are about the centre of the motion.
struct SumLoad {
  struct Result {
    ExactSum force[3];
    ExactSum moment[3];
    HOST_DEVICE void merge(const Result& other) {
      for (int axis = 0; axis < 3; ++axis) {
        force[axis].merge(other.force[axis]);
        moment[axis].merge(other.moment[axis]);
      }
    }
  };
  WallRules rules;
  WallList list;
  int body;

  HOST_DEVICE void operator()(Index item, Result& result) const {
    const Index i = list.first_own + item;
    const Int3 p = list.cells[i].place();
    Float3 force;
    Float3 moment;
    list.for_each_link(i, [&](int out, Index at) {
      const Link link = list.links.items[at];
      if (link.kind() != Boundary::Body || link.body() != body) return;
      const Float3 c = velocity_of(out).as<float>();
      const Float3 given = c * (list.sent[at] + list.returned[at]) -
                           rules.wall_velocity(p, out, link) * (list.sent[at] - list.returned[at]);
      force = force + given;
      moment = moment + cross(p.as<float>() + c * link.fraction() - rules.motion.centre, given);
    });
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      result.force[axis].add(force[axis]);
      result.moment[axis].add(moment[axis]);
    }
  }
};

struct SumLinks {
  struct Result {
    ExactSum body_weight;
    ExactSum held_mass;
    HOST_DEVICE void merge(const Result& other) {
      body_weight.merge(other.body_weight);
      held_mass.merge(other.held_mass);
    }
  };
  WallList list;
  int dimensions;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    list.for_each_link(list.first_own + i, [&](int out, Index at) {
      if (list.links.items[at].kind() == Boundary::Body) result.body_weight.add(weight_of(out, dimensions));
      if (fabsf(list.held[at]) <= FLT_MAX) result.held_mass.add(0.5F * list.held[at]);
    });
  }
};

}  // namespace dynascope::fluid
