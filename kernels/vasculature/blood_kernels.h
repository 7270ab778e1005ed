// The kernels of Blood::update.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/rheology.h"

namespace dynascope::vasculature {

struct FindResistances {
  Tube* tubes;
  BloodParameters params;
  double* resistances;
  double* flows;

  HOST_DEVICE void operator()(Index i) const {
    Tube& tube = tubes[i];
    // A vessel with no flow yet is taken to have the inlet haematocrit.
    if (tube.flow == 0 || !params.separates) tube.viscous_haematocrit = params.haematocrit;
    const double viscosity = params.plasma_viscosity * 1e-3 / kPascalsPerMmHg *
                             relative_viscosity(2 * tube.radius, tube.viscous_haematocrit);
    const double square = double{tube.radius} * tube.radius;
    resistances[i] = 8 * viscosity * tube.length / (M_PI * square * square);
    flows[i] = 0;
  }
};

// In a component with no pressure difference every node is a boundary node, so that its flow is exactly zero.
struct InitialisePressures {
  Vessels vessels;
  double* pressures;
  std::uint8_t* is_boundary;

  HOST_DEVICE void operator()(Index i) const {
    const Node& node = vessels.nodes[i];
    const PressureRange range = vessels.pressure_range(static_cast<int>(i));
    is_boundary[i] = node.is_boundary != 0 || !range.drives_flow() ? 1 : 0;
    if (range.drives_flow()) {
      pressures[i] = node.is_boundary != 0 ? node.pressure : clamp<double>(node.pressure, range.low, range.high);
    } else {
      pressures[i] = range.has_boundary() ? range.low : 0;
    }
  }
};

struct StorePressures {
  const double* pressures;
  Node* nodes;

  HOST_DEVICE void operator()(Index i) const {
    if (nodes[i].is_boundary == 0) nodes[i].pressure = pressures[i];
  }
};

struct RedCellTransport {
  Vessels vessels;
  BloodParameters params;

  HOST_DEVICE void mix(const graph::FlowView& flow_view, int junction) const {
    const int first = flow_view.chains.first_link(junction);
    const int end = flow_view.chains.end_link(junction);
    double entering = 0;
    double leaving = 0;
    double cells = 0;
    float feed = 0;  // the radius of the widest vessel that enters
    int branches = 0;
    Tube* one = nullptr;
    Tube* other = nullptr;
    for (int k = first; k < end; ++k) {
      const double flow = flow_view.outflow(k);
      Tube& tube = vessels.tubes[flow_view.segment(k)];
      if (flow < 0) {
        entering -= flow;
        cells -= flow * tube.haematocrit;
        feed = max(feed, tube.radius);
      } else if (flow > 0) {
        leaving += flow;
        ++branches;
        other = one;
        one = &tube;
      }
    }
    if (branches == 0) return;
    const bool is_open = vessels.nodes[flow_view.chains.junctions[junction]].is_boundary != 0;
    if (is_open) cells += max(leaving - entering, 0.0) * params.haematocrit;
    const double mixed = min(cells / (is_open ? max(leaving, entering) : leaving), 1.0);
    for (int k = first; k < end; ++k) {
      if (flow_view.outflow(k) > 0) vessels.tubes[flow_view.segment(k)].haematocrit = mixed;
    }
    if (params.separates && !is_open && branches == 2 && feed > 0) separate(*one, *other, mixed, feed);
  }

  static HOST_DEVICE void separate(Tube& one, Tube& other, double mixed, float feed) {
    const double own = fabs(one.flow);
    const double rest = fabs(other.flow);
    const double cells = mixed * (own + rest);
    const double most = max<double>(mixed, kMaxHaematocrit);
    const double share = red_cell_share(static_cast<float>(own / (own + rest)), static_cast<float>(mixed), 2 * feed,
                                        2 * one.radius, 2 * other.radius);
    const double taken = clamp(share * cells, cells - most * rest, most * own);
    one.haematocrit = taken / own;
    other.haematocrit = (cells - taken) / rest;
  }

  HOST_DEVICE void advect(const graph::FlowView& flow_view, int link) const {
    const double haematocrit = vessels.tubes[flow_view.segment(link)].haematocrit;
    flow_view.chains.walk(flow_view.chains.links.items[link].first,
                          [&](int half) { vessels.tubes[half / 2].haematocrit = haematocrit; });
  }
};

struct StoreFlows {
  const double* flows;
  const double* resistances;
  Tube* tubes;

  HOST_DEVICE void operator()(Index i) const {
    Tube& tube = tubes[i];
    tube.flow = flows[i];
    tube.haematocrit = 0;
    tube.shear =
        static_cast<float>(fabs(flows[i]) * resistances[i]) * tube.radius / (2 * tube.length) * kPascalsPerMmHg;
  }
};

struct RelaxHaematocrits {
  using Result = Largest;
  Tube* tubes;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    Tube& tube = tubes[i];
    if (tube.flow == 0) return;
    const float gap = static_cast<float>(tube.haematocrit) - tube.viscous_haematocrit;
    tube.viscous_haematocrit += gap / 4;
    result.merge({fabsf(gap)});
  }
};

}  // namespace dynascope::vasculature
