// Parallel insertion and removal of units.
//
// One sort orders the slots: local maxima of the error, largest first; ordinary units; local minima of the utility,
// smallest last; and empty slots. No two units of the first or of the third kind are neighbours, so each can be
// processed independently.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/sort.h"
#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

struct SortKey {
  enum Kind : std::uint8_t { MaxError, Ordinary, MinUtility, Empty };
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
  NetworkArrays net;
  KeyedValues out;
  int* partners;  // the neighbour with the largest error

  HOST_DEVICE void operator()(Index i) const {
    const Unit unit = net.units[i];
    bool is_max_error = unit.error > 0;
    bool is_min_utility = true;
    int partner = kNone;
    float largest = -1;
    net.links[i].for_each([&](int j) {
      const Unit& other = net.units[j];
      is_max_error &= unit.error > other.error || (unit.error == other.error && i < j);
      is_min_utility &= unit.utility < other.utility || (unit.utility == other.utility && i > j);
      if (other.error > largest) partner = j;
      largest = max(largest, other.error);
    });
    std::uint64_t key =
        SortKey::key(is_min_utility ? SortKey::MinUtility : SortKey::Ordinary, is_min_utility ? unit.utility : 0);
    // A unit of both kinds must be removable once it is unused, or a patch that the data have left could never shrink
    // past it.
    if (is_max_error && partner != kNone && (!is_min_utility || unit.is_in_use()))
      key = SortKey::key(SortKey::MaxError, unit.error);
    out.keys[i] = unit.is_alive() ? key : SortKey::key(SortKey::Empty, 0);
    out.values[i] = static_cast<int>(i);
    partners[i] = partner;
  }
};

// The first `growth` insertions enlarge the network. Each later one replaces the least useful unit that is left.
struct InsertionPlan {
  KeyedValues order;
  int alive;
  int growth;
  float utility_ratio;

  [[nodiscard]] HOST_DEVICE bool is_min_utility(int rank) const {
    return SortKey::is(order.keys[alive - 1 - rank], SortKey::MinUtility);
  }
  [[nodiscard]] HOST_DEVICE bool splits(int rank) const {
    if (!SortKey::is(order.keys[rank], SortKey::MaxError)) return false;
    if (rank < growth) return true;
    return is_min_utility(rank - growth) &&
           utility_ratio * SortKey::value(order.keys[alive - 1 - (rank - growth)]) < SortKey::value(order.keys[rank]);
  }
};

struct SplitEdges {
  NetworkArrays net;
  InsertionPlan plan;
  const int* partners;
  float share;

  // Several splits may share a partner, but each writes a different one of its links.
  HOST_DEVICE void redirect(int unit, int from, int to) const {
    Link* link = net.links[unit].at;
    while (Link{atomic_read(link->word)}.unit() != from) ++link;
    atomic_write(link->word, Link::to(to).word);
  }

  HOST_DEVICE void operator()(Index rank) const {
    if (!plan.splits(static_cast<int>(rank))) return;
    const int q = plan.order.values[rank];
    const int f = partners[q];
    const int r = plan.order.values[plan.alive + rank];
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
  InsertionPlan plan;
  bool is_surplus;  // remove them regardless of their utility

  HOST_DEVICE void operator()(Index i) const {
    const auto rank = static_cast<int>(i);
    if (is_surplus ? plan.is_min_utility(rank) : plan.splits(plan.growth + rank))
      units[plan.order.values[plan.alive - 1 - rank]].freshness = 0;
  }
};

struct DropDanglingEdges {
  NetworkArrays net;

  HOST_DEVICE void operator()(Index i) const {
    net.links[i].transform_links([&](Link link, int /*place*/) {
      return net.units[i].is_alive() && net.units[link.unit()].is_alive() ? link : Link{};
    });
  }
};

}  // namespace dynascope::neural_gas
