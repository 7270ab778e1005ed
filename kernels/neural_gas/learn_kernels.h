// Batch learning. All signals see the same network, and are accumulated in fixed point, so their order does not matter.
#pragma once

#include "kernels/core/random.h"
#include "kernels/neural_gas/nearest.h"

namespace dynascope::neural_gas {

struct alignas(16) Accumulator {
  static constexpr float kLengthUnit = 0x1p34F;
  static constexpr float kSquareUnit = 0x1p44F;
  static constexpr int kLanes = 4;

  Index offset[3];  // from the unit to the signals that it won
  Index error;
  Index utility;
  int wins;
  std::uint32_t age_resets;  // a bit for each link
  // In each lane, the proposed new edge of highest priority. An edge is made where both of its ends hold the same
  // proposal.
  std::uint32_t proposals[kLanes];

  [[nodiscard]] HOST_DEVICE Float3 pull() const {
    return Vec3<Index>{offset[0], offset[1], offset[2]}.as<float>() * (1 / kLengthUnit);
  }
};

// Stratified sampling: one point from each of `count` equal ranges of the cloud, which is in Morton order.
struct Signals {
  CloudView cloud;
  Index count;
  std::uint32_t salt;

  HOST_DEVICE Float3 operator[](Index i) const { return point(i)->position; }
  [[nodiscard]] HOST_DEVICE const Point* point(Index i) const {
    const Index within = static_cast<Index>(std::uint64_t{scrambled(static_cast<std::uint32_t>(i) + salt)} *
                                                static_cast<std::uint64_t>(cloud.count) >>
                                            32U);
    return cloud.points + (i * cloud.count + within) / count;
  }
};

struct Compete {
  NetworkArrays net;
  Accumulator* accumulators;
  Nearest nearest;
  Signals signals;
  float largest_square;  // the largest that cannot overflow an accumulator

  HOST_DEVICE void operator()(Index i) const {
    const Float3 signal = signals[i];
    const TwoNearest found = nearest(signal);
    Accumulator sum{};
    score(signal, found, sum);
    add_to_winner(TwoNearest::unit(found.first), sum);
    join(found);
  }

  HOST_DEVICE void score(Float3 signal, const TwoNearest& found, Accumulator& sum) const {
    const Float3 winner = net.units[TwoNearest::unit(found.first)].position;
    const float error = TwoNearest::squared_distance(found.first);
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      sum.offset[axis] += static_cast<Index>((signal - winner)[axis] * Accumulator::kLengthUnit);
    sum.error += static_cast<Index>(min(error, largest_square) * Accumulator::kSquareUnit);
    sum.utility += static_cast<Index>(min(found.bound() - error, largest_square) * Accumulator::kSquareUnit);
    ++sum.wins;
  }

  HOST_DEVICE void add_to_winner(int winner, const Accumulator& sum) const {
    Accumulator& accumulator = accumulators[winner];
    UNROLL
    for (int axis = 0; axis < 3; ++axis) atomic_add(accumulator.offset[axis], sum.offset[axis]);
    atomic_add(accumulator.error, sum.error);
    atomic_add(accumulator.utility, sum.utility);
    atomic_add(accumulator.wins, sum.wins);
  }

  HOST_DEVICE void reset_age(int unit, int place) const {
    if ((atomic_read(accumulators[unit].age_resets) >> place & 1U) == 0)
      atomic_or(accumulators[unit].age_resets, 1U << place);
  }

  HOST_DEVICE void join(const TwoNearest& found) const {
    const int a = TwoNearest::unit(found.first);
    const int b = TwoNearest::unit(found.second);
    if (b == kNone) return;
    const int at_a = net.links[a].place_of(b);
    const int at_b = net.links[b].place_of(a);
    if (net.links[a].at[at_a].word != 0) {
      reset_age(a, at_a);
      reset_age(b, at_b);
    } else if (max(at_a, at_b) + Accumulator::kLanes < kMaxLinks) {
      // Either end can decode the other from the proposal, and its priority changes from step to step.
      const std::uint32_t proposal = (a ^ b ^ signals.salt >> 9U) + 1;
      const std::uint32_t lane = scrambled(proposal) % Accumulator::kLanes;
      atomic_max(accumulators[a].proposals[lane], proposal);
      atomic_max(accumulators[b].proposals[lane], proposal);
    }
  }
};

void compete_on_cpu(int threads, const Compete& shared);

// Both ends of an edge make the same decision about it. Moves are applied by a later kernel, because neighbours read
// the positions.
struct Adapt {
  NetworkArrays net;
  const SortedUnit* order;  // Morton order, for locality
  const Accumulator* accumulators;
  Float3* moves;
  Rules rules;
  float kept;  // the decay factor of errors and utilities
  std::uint32_t salt;

  HOST_DEVICE void operator()(Index n) const {
    const int i = order[n].unit();
    Unit& unit = net.units[i];
    const Accumulator own = accumulators[i];
    Float3 pull = own.pull() * rules.winner_rate;
    float rate = static_cast<float>(own.wins) * rules.winner_rate;
    int degree = net.links[i].transform_links([&](Link link, int place) {
      const Accumulator& other = accumulators[link.unit()];
      const Float3 apart = net.units[link.unit()].position - unit.position;
      pull = pull + (other.pull() + apart * static_cast<float>(other.wins)) * rules.neighbour_rate;
      rate += static_cast<float>(other.wins) * rules.neighbour_rate;
      const int age = (own.age_resets >> place & 1U) != 0 ? 0 : link.age() + own.wins + other.wins;
      return age > rules.max_age ? Link{} : Link::to(link.unit(), age);
    });
    UNROLL
    for (int lane = 0; lane < Accumulator::kLanes; ++lane) {
      if (own.proposals[lane] == 0) continue;
      const auto other = static_cast<int>((own.proposals[lane] - 1) ^ salt >> 9U ^ i);
      if (accumulators[other].proposals[lane] == own.proposals[lane]) net.links[i].at[degree++] = Link::to(other);
    }
    // Signals that came one by one would take it 1 - exp(-rate) of the way to their mean. It never overshoots.
    moves[i] = pull * (1 / max(1 + rate / 2, rate));
    unit.error = unit.error * kept + static_cast<float>(own.error) * (1 / Accumulator::kSquareUnit);
    unit.utility = unit.utility * kept + static_cast<float>(own.utility) * (1 / Accumulator::kSquareUnit);
    unit.freshness = own.wins > 0 ? Unit::kFresh : max(unit.freshness - 1, 1);
    if (degree == 0 && own.wins == 0) unit.freshness = 0;
  }
};

struct Move {
  Unit* units;
  Accumulator* accumulators;
  const Float3* moves;

  HOST_DEVICE void operator()(Index i) const {
    if (units[i].is_alive()) units[i].position = units[i].position + moves[i];
    accumulators[i] = {};
  }
};

struct NetworkStatistics {
  int alive = 0;
  int linked = 0;
  Index length_bits = 0;  // a float's bits are nearly its logarithm

  HOST_DEVICE void merge(const NetworkStatistics& other) {
    alive += other.alive;
    linked += other.linked;
    length_bits += other.length_bits;
  }
  // About the geometric mean of the edges' lengths.
  [[nodiscard]] float spacing() const {
    return linked == 0 ? 1 : max(elementary::bit_cast<float>(static_cast<int>(length_bits / linked)), 1e-9F);
  }
};

struct MeasureNetwork {
  using Result = NetworkStatistics;
  NetworkArrays net;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (!net.units[i].is_alive()) return;
    const int other = net.links[i].at[0].unit();
    const float span = other == kNone ? 0 : length(net.units[other].position - net.units[i].position);
    result.merge({1, other == kNone ? 0 : 1, elementary::bit_cast<int>(span)});
  }
};

// An order-independent sum of squares of widely varying magnitude.
struct SquareSum {
  Index coarse = 0;
  Index fine = 0;

  HOST_DEVICE void add(float square) {
    const float scaled = square * 0x1p24F;
    const auto whole = static_cast<Index>(scaled);
    merge({whole, static_cast<Index>((scaled - static_cast<float>(whole)) * 0x1p32F)});
  }
  HOST_DEVICE void merge(const SquareSum& other) {
    coarse += other.coarse;
    fine += other.fine;
  }
  [[nodiscard]] double value() const {
    return (static_cast<double>(coarse) + static_cast<double>(fine) * 0x1p-32) * 0x1p-24;
  }
};

// With as many signals as points, every point is used once.
struct SumErrors {
  using Result = SquareSum;
  Nearest nearest;
  Signals signals;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    result.add(TwoNearest::squared_distance(nearest(signals[i]).first));
  }
};

// For outliers, whose coordinates may not fit in FP32.
struct MeasureFarPoints {
  Nearest nearest;
  const Unit* units;
  const Double3* points;
  double* distances;

  HOST_DEVICE void operator()(Index i) const {
    // From a thousand times the cloud's size, the nearest unit depends only on the direction.
    const Double3 p = points[i];
    const double size = max(max(fabs(p.x), fabs(p.y)), max(fabs(p.z), 1.0));
    const int unit = TwoNearest::unit(nearest((p * min(1.0, 1e3 / size)).as<float>()).first);
    const Double3 apart = (p - units[unit].position.as<double>()) * (1 / size);
    distances[i] = size * sqrt(dot(apart, apart));
  }
};

}  // namespace dynascope::neural_gas
