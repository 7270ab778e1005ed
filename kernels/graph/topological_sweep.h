// Visits a network in topological order of its flow: a junction after all its inflowing chains, and then the chains
// that leave it. Flow runs down the pressure gradient, so it has no cycles.
#pragma once

#include "kernels/graph/chains.h"

namespace dynascope::graph {

struct FlowView {
  ChainsView chains;
  const double* flows;  // of each segment

  // Positive if it leaves the link's junction.
  [[nodiscard]] HOST_DEVICE double outflow(int link) const {
    const int half = chains.links.items[link].first;
    return half % 2 == 0 ? flows[half / 2] : -flows[half / 2];
  }
  [[nodiscard]] HOST_DEVICE int segment(int link) const { return chains.links.items[link].first / 2; }
};

struct PickSources {
  FlowView flow_view;
  int* pending_inflows;

  HOST_DEVICE Pick operator()(int junction) const {
    int entering = 0;
    for (int k = flow_view.chains.first_link(junction); k < flow_view.chains.end_link(junction); ++k)
      entering += flow_view.outflow(k) < 0 ? 1 : 0;
    pending_inflows[junction] = entering;
    return {entering == 0 ? junction : kNone};
  }
};

template <class Transport>
struct VisitJunctions {
  FlowView flow_view;
  Transport transport;

  HOST_DEVICE Picks<kMaxDegree> operator()(int junction, int /*round*/) const {
    transport.mix(flow_view, junction);
    Picks<kMaxDegree> leaving{};
    const int first = flow_view.chains.first_link(junction);
    const int degree = flow_view.chains.end_link(junction) - first;
    UNROLL
    for (int k = 0; k < kMaxDegree; ++k)
      leaving.items[k] = k < degree && flow_view.outflow(first + k) > 0 ? first + k : kNone;
    return leaving;
  }
};

template <class Transport>
struct VisitChains {
  FlowView flow_view;
  Transport transport;
  int* pending_inflows;

  HOST_DEVICE Pick operator()(int link, int /*round*/) const {
    transport.advect(flow_view, link);
    const int junction = flow_view.chains.links.items[link].to;
    return {atomic_add(pending_inflows[junction], -1) == 1 ? junction : kNone};
  }
};

class TopologicalSweep {
 public:
  explicit TopologicalSweep(Executor& executor) : executor_(executor), loop_(executor), pending_inflows_(executor) {}

  // Calls transport.mix(flow_view, junction) at each junction and transport.advect(flow_view, link) along each chain.
  template <class Transport>
  void sweep(const Chains& chains, const double* flows, const Transport& transport) {
    if (chains.link_count() == 0) return;
    // The active front is far smaller than the network, and a grid-wide barrier is cheaper with fewer blocks.
    constexpr Index kMinDepth = 8;
    const FlowView flow_view{chains.view(), flows};
    pending_inflows_.resize(std::max(chains.junction_count(), chains.link_count()));
    loop_.reset(pending_inflows_.buffer.size(), pending_inflows_.buffer.size());
    compact(executor_, {chains.junction_count()}, PickSources{flow_view, pending_inflows_.data()}, loop_.input());
    loop_.run(chains.junction_count() / kMinDepth, VisitJunctions<Transport>{flow_view, transport},
              VisitChains<Transport>{flow_view, transport, pending_inflows_.data()});
  }

 private:
  Executor& executor_;
  PersistentLoop loop_;
  Growing<int> pending_inflows_;
};

}  // namespace dynascope::graph
