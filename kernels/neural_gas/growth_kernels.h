// Insertion and removal, many at a time.
//
// One sort lines the slots up: units whose error tops their neighbours', largest first; ordinary units; those whose
// utility is below their neighbours', least last; and empty slots. No two of the first or of the third kind are
// neighbours, so each can be dealt with alone.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/sort.h"
#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

struct Standing {
  enum Kind : std::uint8_t { Strained, Ordinary, Idle, Empty };
  static constexpr int kBits = 24;
  static constexpr std::uint32_t kValueMask = (1U << 22U) - 1;

  static HOST_DEVICE std::uint64_t key(Kind kind, float value) {
    return std::uint32_t{kind} << 22U | (~elementary::bit_cast<std::uint32_t>(value) >> 9U & kValueMask);
  }
  static HOST_DEVICE bool is(std::uint64_t key, Kind kind) { return key >> 22U == kind; }
  static HOST_DEVICE float value(std::uint64_t key) {
    return elementary::bit_cast<float>((~static_cast<std::uint32_t>(key) & kValueMask) << 9U);
  }
};

struct RankUnits {
  Net net;
  KeyedValues out;
  int* partners;  // the neighbour with the largest error

  HOST_DEVICE void operator()(Index i) const {
    const Unit unit = net.units[i];
    bool is_strained = unit.error > 0;
    bool is_idle = true;
    int partner = kNone;
    float largest = -1;
    net.links[i].for_each([&](int j) {
      const Unit& other = net.units[j];
      is_strained &= unit.error > other.error || (unit.error == other.error && i < j);
      is_idle &= unit.utility < other.utility || (unit.utility == other.utility && i > j);
      if (other.error > largest) partner = j;
      largest = max(largest, other.error);
    });
    std::uint64_t key = Standing::key(is_idle ? Standing::Idle : Standing::Ordinary, is_idle ? unit.utility : 0);
    // One that is both must be free to go, or a patch that the data have left could never shrink past it.
    if (is_strained && partner != kNone && (!is_idle || unit.is_in_use()))
      key = Standing::key(Standing::Strained, unit.error);
    out.keys[i] = unit.is_alive() ? key : Standing::key(Standing::Empty, 0);
    out.values[i] = static_cast<int>(i);
    partners[i] = partner;
  }
};

// The first `growth` insertions are free. Each later one is paid for with the least useful unit that is left.
struct Turnover {
  KeyedValues order;
  int alive;
  int growth;
  float utility_ratio;

  [[nodiscard]] HOST_DEVICE bool is_idle(int rank) const {
    return Standing::is(order.keys[alive - 1 - rank], Standing::Idle);
  }
  [[nodiscard]] HOST_DEVICE bool splits(int rank) const {
    if (!Standing::is(order.keys[rank], Standing::Strained)) return false;
    if (rank < growth) return true;
    return is_idle(rank - growth) &&
           utility_ratio * Standing::value(order.keys[alive - 1 - (rank - growth)]) < Standing::value(order.keys[rank]);
  }
};

struct SplitEdges {
  Net net;
  Turnover turnover;
  const int* partners;
  float share;

  // Several splits may share a partner, each at a place of its own in its links.
  HOST_DEVICE void redirect(int unit, int from, int to) const {
    Link* link = net.links[unit].at;
    while (Link{atomic_read(link->word)}.unit() != from) ++link;
    atomic_write(link->word, Link::to(to).word);
  }

  HOST_DEVICE void operator()(Index rank) const {
    if (!turnover.splits(static_cast<int>(rank))) return;
    const int q = turnover.order.values[rank];
    const int f = partners[q];
    const int r = turnover.order.values[turnover.alive + rank];
    net.units[q].error *= share;
    atomic_apply(&net.units[f].error, [factor = share](float error) { return error * factor; });
    net.units[r] = {(net.units[q].position + net.units[f].position) * 0.5F, net.units[q].error,
                    (net.units[q].utility + net.units[f].utility) / 2, Unit::kFresh};
    net.links[r] = {{Link::to(q), Link::to(f)}};
    redirect(q, f, r);
    redirect(f, q, r);
  }
};

struct RemoveUnits {
  Unit* units;
  Turnover turnover;
  bool is_surplus;  // they go whatever their use

  HOST_DEVICE void operator()(Index i) const {
    const auto rank = static_cast<int>(i);
    if (is_surplus ? turnover.is_idle(rank) : turnover.splits(turnover.growth + rank))
      units[turnover.order.values[turnover.alive - 1 - rank]].freshness = 0;
  }
};

struct DropLooseEdges {
  Net net;

  HOST_DEVICE void operator()(Index i) const {
    net.links[i].revise([&](Link link, int /*place*/) {
      return net.units[i].is_alive() && net.units[link.unit()].is_alive() ? link : Link{};
    });
  }
};

}  // namespace dynascope::neural_gas
