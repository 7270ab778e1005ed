// The kernels of Exchange.
#pragma once

#include "kernels/vasculature/exchange.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

struct Walls {
  Vessels vessels;
  Grid grid;
  SoluteParameters params;
  TubeTransport* states;

  [[nodiscard]] HOST_DEVICE Wall of(Index tube) const { return {grid, vessels.nodes, vessels.tubes[tube]}; }
  HOST_DEVICE void note_level(Index tube, float level) const {
    if (params.drug == kNone) vessels.tubes[tube].oxygen = level;
  }
};

struct FindWallConductances : Walls {
  HOST_DEVICE void operator()(Index i) const {
    states[i] = {};
    if (params.is_carried && vessels.tubes[i].flow == 0) return note_level(i, 0);
    const Wall wall = of(i);
    float inside = 0;
    wall.for_each_cell([&](Index /*cell*/, float weight) { inside += weight; });
    const float conductance =
        wall.conductance(params.permeability, params.diffusivity) * inside / static_cast<float>(wall.points());
    states[i] = {0, 0, inside, conductance, 0, conductance, params.inlet};
    if (!params.is_carried) note_level(i, params.inlet);
  }
};

struct SampleTissueLevels : Walls {
  const float* levels;

  HOST_DEVICE void operator()(Index i) const {
    if (states[i].conductance == 0) return;
    float sum = 0;
    of(i).for_each_cell([&](Index cell, float weight) { sum += weight * levels[cell]; });
    states[i].outside = sum / states[i].points;
  }
};

struct SoluteTransport : Walls {
  // Plasma and red cells equilibrate before the flow splits, so the solute is conserved however the cells are divided.
  HOST_DEVICE void mix(const graph::FlowView& flow_view, int junction) const {
    const int first = flow_view.chains.first_link(junction);
    const int end = flow_view.chains.end_link(junction);
    double entering = 0;
    double leaving = 0;
    double amount = 0;
    double cells_in = 0;
    double cells_out = 0;
    float guess = params.inlet;
    for (int k = first; k < end; ++k) {
      const double flow = flow_view.outflow(k);
      const int tube = flow_view.segment(k);
      const double cells = fabs(flow) * vessels.tubes[tube].haematocrit;
      if (flow < 0) {
        entering -= flow;
        cells_in += cells;
        amount -= flow * states[tube].leaving;
        guess = states[tube].inside;
      } else {
        leaving += flow;
        cells_out += cells;
      }
    }
    if (leaving == 0) return;
    if (leaving > entering && vessels.nodes[flow_view.chains.junctions[junction]].is_boundary != 0) {
      const double fresh = leaving - entering;
      amount += fresh * params.content(params.inlet, max(cells_out - cells_in, 0.0) / fresh);
    }
    const double mixed = amount / max(entering, leaving);
    const float level = params.level(mixed, static_cast<float>(cells_out / leaving), guess);
    for (int k = first; k < end; ++k) {
      if (flow_view.outflow(k) <= 0) continue;
      const int tube = flow_view.segment(k);
      states[tube].inside = level;
      states[tube].entering = params.bound > 0 ? params.content(level, vessels.tubes[tube].haematocrit) : mixed;
    }
  }

  // Along a tube the blood's level falls exponentially towards the tissue's, and so never passes it.
  HOST_DEVICE void advect(const graph::FlowView& flow_view, int link) const {
    const int start = flow_view.segment(link);
    const auto flow = static_cast<float>(flow_view.outflow(link));
    const auto haematocrit = static_cast<float>(vessels.tubes[start].haematocrit);
    double content = states[start].entering;
    float level = states[start].inside;
    flow_view.chains.walk(flow_view.chains.links.items[link].first, [&](int half) {
      TubeTransport state = states[half / 2];
      const float brought = flow * params.capacity(level, state.outside, haematocrit);
      state.effective = -brought * elementary::expm1(-state.conductance / brought);
      state.inside = level;
      state.entering = content;
      state.leaving = content = max(content - state.effective / flow * (level - state.outside), 0.0);
      states[half / 2] = state;
      level = params.level(content, haematocrit, level);
      note_level(half / 2, (state.inside + level) / 2);
    });
  }
};

struct AddWallSources : Walls {
  float scale;
  WallSums* sums;

  HOST_DEVICE void operator()(Index i) const {
    const TubeTransport state = states[i];
    if (state.conductance == 0) return;
    const float share =
        min(state.effective / (state.points * params.diffusivity * grid.spacing), 1e3F) * WallSums::kUnit;
    const float supply = share * min(state.inside / scale, 4.0F);
    of(i).for_each_cell([&](Index cell, float weight) {
      atomic_add(sums[cell].conductance, static_cast<std::int64_t>(share * weight));
      atomic_add(sums[cell].supply, static_cast<std::int64_t>(supply * weight));
    });
  }
};

struct SumAtOpenEnds {
  struct Result {
    double value = 0;

    HOST_DEVICE void merge(const Result& other) { value += other.value; }
  };
  Vessels vessels;
  const TubeTransport* states;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Tube& tube = vessels.tubes[i];
    const int upstream = tube.flow > 0 ? tube.ends.from : tube.ends.to;
    const int downstream = tube.flow > 0 ? tube.ends.to : tube.ends.from;
    if (vessels.nodes[upstream].is_boundary != 0) result.value += fabs(tube.flow) * states[i].entering;
    if (vessels.nodes[downstream].is_boundary != 0) result.value -= fabs(tube.flow) * states[i].leaving;
  }
};

}  // namespace dynascope::vasculature
