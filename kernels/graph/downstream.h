// Visits a network in the order of its flow: a knot once all that enters it has arrived, and then the chains that
// leave it. Flow runs down the pressure, so it has no cycles.
#pragma once

#include "kernels/graph/chains.h"

namespace dynascope::graph {

struct Currents {
  ChainsView chains;
  const double* flows;  // of each segment

  // Positive if it leaves the link's knot.
  [[nodiscard]] HOST_DEVICE double outflow(int link) const {
    const int half = chains.links.items[link].first;
    return half % 2 == 0 ? flows[half / 2] : -flows[half / 2];
  }
  [[nodiscard]] HOST_DEVICE int segment(int link) const { return chains.links.items[link].first / 2; }
};

struct PickSprings {
  Currents currents;
  int* awaited;

  HOST_DEVICE Pick operator()(int knot) const {
    int entering = 0;
    for (int k = currents.chains.first_link(knot); k < currents.chains.end_link(knot); ++k)
      entering += currents.outflow(k) < 0 ? 1 : 0;
    awaited[knot] = entering;
    return {entering == 0 ? knot : kNone};
  }
};

template <class Cargo>
struct AtKnots {
  Currents currents;
  Cargo cargo;

  HOST_DEVICE Picks<kMaxDegree> operator()(int knot, int /*round*/) const {
    cargo.divide(currents, knot);
    Picks<kMaxDegree> leaving{};
    const int first = currents.chains.first_link(knot);
    const int degree = currents.chains.end_link(knot) - first;
    UNROLL
    for (int k = 0; k < kMaxDegree; ++k)
      leaving.items[k] = k < degree && currents.outflow(first + k) > 0 ? first + k : kNone;
    return leaving;
  }
};

template <class Cargo>
struct AlongChains {
  Currents currents;
  Cargo cargo;
  int* awaited;

  HOST_DEVICE Pick operator()(int link, int /*round*/) const {
    cargo.carry(currents, link);
    const int knot = currents.chains.links.items[link].to;
    return {atomic_add(awaited[knot], -1) == 1 ? knot : kNone};
  }
};

class Downstream {
 public:
  explicit Downstream(Executor& executor) : executor_(executor), loop_(executor), awaited_(executor) {}

  // Calls cargo.divide(currents, knot) and cargo.carry(currents, link).
  template <class Cargo>
  void sweep(const Chains& chains, const double* flows, const Cargo& cargo) {
    if (chains.link_count() == 0) return;
    // A front is far narrower than the network, and fewer blocks wait less for each other.
    constexpr Index kMinDepth = 8;
    const Currents currents{chains.view(), flows};
    awaited_.resize(std::max(chains.knot_count(), chains.link_count()));
    loop_.reset(awaited_.buffer.size(), awaited_.buffer.size());
    compact(executor_, {chains.knot_count()}, PickSprings{currents, awaited_.data()}, loop_.input());
    loop_.run(chains.knot_count() / kMinDepth, AtKnots<Cargo>{currents, cargo},
              AlongChains<Cargo>{currents, cargo, awaited_.data()});
  }

 private:
  Executor& executor_;
  PersistentLoop loop_;
  Growing<int> awaited_;
};

}  // namespace dynascope::graph
