// The kernels of Blood::update.
#pragma once

#include "kernels/core/statistics.h"
#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/rheology.h"

namespace dynascope::vasculature {

struct FindResistances {
  Tube* tubes;
  BloodLaw law;
  double* resistances;
  double* flows;

  HOST_DEVICE void operator()(Index i) const {
    Tube& tube = tubes[i];
    // A vessel that opens fills with the blood that reaches it.
    if (tube.flow == 0 || !law.separates) tube.viscous_haematocrit = law.haematocrit;
    const double viscosity =
        law.plasma_viscosity * 1e-3 / kPascalsPerMmHg * relative_viscosity(2 * tube.radius, tube.viscous_haematocrit);
    const double square = double{tube.radius} * tube.radius;
    resistances[i] = 8 * viscosity * tube.length / (M_PI * square * square);
    flows[i] = 0;
  }
};

// A piece with no difference of pressure across it is held whole, so that its flow is exactly zero.
struct GuessPressures {
  Vessels vessels;
  double* pressures;
  std::uint8_t* is_held;

  HOST_DEVICE void operator()(Index i) const {
    const Node& node = vessels.nodes[i];
    const PressureSpan span = vessels.span(static_cast<int>(i));
    is_held[i] = node.is_held != 0 || !span.drives_flow() ? 1 : 0;
    if (span.drives_flow()) {
      pressures[i] = node.is_held != 0 ? node.pressure : clamp<double>(node.pressure, span.low, span.high);
    } else {
      pressures[i] = span.is_fed() ? span.low : 0;
    }
  }
};

struct KeepPressures {
  const double* pressures;
  Node* nodes;

  HOST_DEVICE void operator()(Index i) const {
    if (nodes[i].is_held == 0) nodes[i].pressure = pressures[i];
  }
};

struct RedCells {
  Vessels vessels;
  BloodLaw law;

  HOST_DEVICE void divide(const graph::Currents& currents, int knot) const {
    const int first = currents.chains.first_link(knot);
    const int end = currents.chains.end_link(knot);
    double entering = 0;
    double leaving = 0;
    double cells = 0;
    float feed = 0;  // the radius of the widest vessel that enters
    int branches = 0;
    Tube* one = nullptr;
    Tube* other = nullptr;
    for (int k = first; k < end; ++k) {
      const double flow = currents.outflow(k);
      Tube& tube = vessels.tubes[currents.segment(k)];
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
    const bool is_open = vessels.nodes[currents.chains.knots[knot]].is_held != 0;
    if (is_open) cells += max(leaving - entering, 0.0) * law.haematocrit;
    const double mixed = min(cells / (is_open ? max(leaving, entering) : leaving), 1.0);
    for (int k = first; k < end; ++k) {
      if (currents.outflow(k) > 0) vessels.tubes[currents.segment(k)].haematocrit = mixed;
    }
    if (law.separates && !is_open && branches == 2 && feed > 0) separate(*one, *other, mixed, feed);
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

  HOST_DEVICE void carry(const graph::Currents& currents, int link) const {
    const double haematocrit = vessels.tubes[currents.segment(link)].haematocrit;
    currents.chains.walk(currents.chains.links.items[link].first,
                         [&](int half) { vessels.tubes[half / 2].haematocrit = haematocrit; });
  }
};

struct KeepFlows {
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

struct FollowHaematocrits {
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
