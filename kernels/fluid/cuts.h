// Boundaries, as cut edges of a periodic lattice.
//
// Streaming carries two populations along every edge, one each way. Where a wall crosses the edge, swapping them back
// afterwards is half-way bounce-back for both cells. So the tunnel's faces need no extra layer of cells, and a sheet
// thinner than a cell blocks the flow.
#pragma once

#include <cfloat>

#include "kernels/core/atomic.h"
#include "kernels/fluid/collision.h"

namespace dynascope::fluid {

// What a cell meets along a cut edge. Where an edge leaves through two faces, the later kind wins: that keeps the
// mass balance of the cells in a lid's corners.
enum class Boundary : std::uint8_t {
  Periodic,
  Wall,
  Moving,  // along +x at the wind speed: a lid, a rolling road, or on the upstream face an inlet
  Open,    // to the undisturbed wind
  Outlet,  // only on the downstream face
  Body,
  Solid,  // the cell itself is inside the body
};

struct Faces {
  Vec3<Boundary> low;
  Vec3<Boundary> high;

  [[nodiscard]] HOST_DEVICE bool periodic(int axis) const { return low[axis] == Boundary::Periodic; }

  // What lies between the grid and a position just outside it.
  [[nodiscard]] HOST_DEVICE Boundary crossed(Int3 cells, Int3 p) const {
    Boundary met = Boundary::Periodic;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (p[axis] < 0) met = greater(met, low[axis]);
      if (p[axis] >= cells[axis]) met = greater(met, high[axis]);
    }
    return met;
  }
};

// The edge from cell (x, y, z) along edge_vector(edge).
struct alignas(8) Cut {
  std::uint16_t x, y, z;
  std::uint8_t edge;
  std::uint8_t ends;  // the Boundary of the first cell, and four bits up, of the second

  [[nodiscard]] HOST_DEVICE Int3 first() const { return {x, y, z}; }
  [[nodiscard]] HOST_DEVICE Int3 second(Int3 cells) const { return wrapped(first() + edge_vector(edge), cells); }
  [[nodiscard]] HOST_DEVICE Boundary first_meets() const { return static_cast<Boundary>(ends & 15U); }
  [[nodiscard]] HOST_DEVICE Boundary second_meets() const { return static_cast<Boundary>(ends >> 4U); }
};

// Records the velocity of each cell of the downstream face, between streaming and ApplyCuts.
struct SampleOutlet {
  Populations populations;
  Float3* velocities;
  ExactSum* flow;

  HOST_DEVICE void operator()(Index i) const {
    const Int3 cells = populations.cells;
    const Int3 p{cells.x - 1, static_cast<int>(i) % cells.y, static_cast<int>(i) / cells.y};
    float sent[kDirections];
    UNROLL
    for (int d = 0; d < kDirections; ++d) sent[d] = populations.arriving(wrapped(p + velocity_of(d), cells), d);
    const Moments<float> m(sent);
    velocities[i] = {greater(m.x, 0.0F), m.y, m.z};  // backflow would feed on itself
    ExactSum term;
    term.add(m.x);
    atomic_add(*flow, term);
  }
};

struct ApplyCuts {
  Populations populations;
  const Cut* cuts;
  float* last_sent;  // by each end of each cut; not a number before the first step
  float wind;
  const Float3* outlet_velocities;
  const ExactSum* outlet_flow;
  ExactSum* next_outlet_flow;

  // The outlet's pressure is zero while as much leaves as enters. A surplus is a sound wave, and gets that wave's
  // pressure, so that it leaves without an echo.
  [[nodiscard]] HOST_DEVICE float from_outlet(Int3 p, int direction) const {
    constexpr float kSlowness = 1.7320508F;  // 1 / speed of sound
    const Int3 cells = populations.cells;
    const float mean =
        static_cast<float>(outlet_flow->units) / (ExactSum::kUnit * static_cast<float>(cells.y * cells.z));
    return equilibrium(direction, (mean - wind) * kSlowness, outlet_velocities[p.z * cells.y + p.y]);
  }

  // What arrives at `p` along `direction`, given what it sent the other way.
  [[nodiscard]] HOST_DEVICE float returned(Boundary met, Int3 p, int direction, float sent, float& before) const {
    if (met == Boundary::Solid) return 0;
    if (met == Boundary::Open) return equilibrium(direction, 0, {wind, 0, 0});
    if (met == Boundary::Outlet) return from_outlet(p, direction);
    // Plain bounce-back conserves a momentum that changes sign every cell and every step, which a sudden start excites
    // and which can swamp the drag. Returning the mean of two steps absorbs it, and leaves steady flow as it is.
    const float earlier = before;
    before = sent;
    const float bounced = fabsf(earlier) <= FLT_MAX ? 0.5F * (sent + earlier) : sent;
    if (met != Boundary::Moving) return bounced;
    return bounced + 6 * weight_of(direction) * static_cast<float>(velocity_of(direction).x) * wind;
  }

  HOST_DEVICE void operator()(Index i) const {
    if (i == 0) *next_outlet_flow = {};
    const Cut cut = cuts[i];
    const Int3 second = cut.second(populations.cells);
    float& at_first = populations.arriving(cut.first(), backward(cut.edge));
    float& at_second = populations.arriving(second, forward(cut.edge));
    const float sent_by_first = at_second;
    const float sent_by_second = at_first;
    at_first = returned(cut.first_meets(), cut.first(), backward(cut.edge), sent_by_first, last_sent[2 * i]);
    at_second = returned(cut.second_meets(), second, forward(cut.edge), sent_by_second, last_sent[2 * i + 1]);
  }
};

// The momentum that bounces gave to the body, as the mean of the last two steps.
struct SumBodyForce {
  struct Result {
    ExactSum along[3];
    HOST_DEVICE void merge(const Result& other) {
      for (int axis = 0; axis < 3; ++axis) along[axis].merge(other.along[axis]);
    }
  };
  Populations populations;
  const Cut* cuts;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Cut cut = cuts[i];
    float pushed = 0;
    if (cut.first_meets() == Boundary::Body) pushed += 2 * populations.arriving(cut.first(), backward(cut.edge));
    if (cut.second_meets() == Boundary::Body) {
      pushed -= 2 * populations.arriving(cut.second(populations.cells), forward(cut.edge));
    }
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      result.along[axis].add(pushed * static_cast<float>(edge_vector(cut.edge)[axis]));
    }
  }
};

}  // namespace dynascope::fluid
