// The kernels of Exchange.
#pragma once

#include "kernels/vasculature/exchange.h"
#include "kernels/vasculature/wall.h"

namespace dynascope::vasculature {

struct Walls {
  Vessels vessels;
  Grid grid;
  SoluteLaw law;
  Passage* passages;

  [[nodiscard]] HOST_DEVICE Wall of(Index tube) const { return {grid, vessels.nodes, vessels.tubes[tube]}; }
};

struct MeasureWalls : Walls {
  HOST_DEVICE void operator()(Index i) const {
    passages[i] = {};
    Tube& tube = vessels.tubes[i];
    if (law.is_carried && tube.flow == 0) {
      tube.levels[law.solute] = 0;
      return;
    }
    const Wall wall = of(i);
    float inside = 0;
    wall.each_cell([&](Index /*cell*/, float weight) { inside += weight; });
    const float conductance =
        wall.conductance(law.permeability, law.diffusivity) * inside / static_cast<float>(wall.points());
    passages[i] = {0, 0, inside, conductance, 0, conductance, law.inlet};
    if (!law.is_carried) tube.levels[law.solute] = law.inlet;
  }
};

struct ReadOutside : Walls {
  const float* levels;

  HOST_DEVICE void operator()(Index i) const {
    if (passages[i].conductance == 0) return;
    float sum = 0;
    of(i).each_cell([&](Index cell, float weight) { sum += weight * levels[cell]; });
    passages[i].outside = sum / passages[i].points;
  }
};

struct Carried : Walls {
  // Plasma and red cells come to one level before they part, so the solute is conserved however the cells divide.
  HOST_DEVICE void divide(const graph::Currents& currents, int knot) const {
    const int first = currents.chains.first_link(knot);
    const int end = currents.chains.end_link(knot);
    double entering = 0;
    double leaving = 0;
    double amount = 0;
    double cells_in = 0;
    double cells_out = 0;
    float guess = law.inlet;
    for (int k = first; k < end; ++k) {
      const double flow = currents.outflow(k);
      const int tube = currents.segment(k);
      const double cells = fabs(flow) * vessels.tubes[tube].haematocrit;
      if (flow < 0) {
        entering -= flow;
        cells_in += cells;
        amount -= flow * passages[tube].leaving;
        guess = passages[tube].inside;
      } else {
        leaving += flow;
        cells_out += cells;
      }
    }
    if (leaving == 0) return;
    if (leaving > entering && vessels.nodes[currents.chains.knots[knot]].is_held != 0) {
      const double fresh = leaving - entering;
      amount += fresh * law.content(law.inlet, max(cells_out - cells_in, 0.0) / fresh);
    }
    const double mixed = amount / max(entering, leaving);
    const float level = law.level(mixed, static_cast<float>(cells_out / leaving), guess);
    for (int k = first; k < end; ++k) {
      if (currents.outflow(k) <= 0) continue;
      const int tube = currents.segment(k);
      passages[tube].inside = level;
      passages[tube].entering = law.bound > 0 ? law.content(level, vessels.tubes[tube].haematocrit) : mixed;
    }
  }

  // Along a tube the blood's level falls exponentially towards the tissue's, and so never passes it.
  HOST_DEVICE void carry(const graph::Currents& currents, int link) const {
    const int start = currents.segment(link);
    const auto flow = static_cast<float>(currents.outflow(link));
    const auto haematocrit = static_cast<float>(vessels.tubes[start].haematocrit);
    double content = passages[start].entering;
    float level = passages[start].inside;
    currents.chains.walk(currents.chains.links.items[link].first, [&](int half) {
      Passage passage = passages[half / 2];
      const float brought = flow * law.capacity(level, passage.outside, haematocrit);
      passage.effective = -brought * elementary::expm1(-passage.conductance / brought);
      passage.inside = level;
      passage.entering = content;
      passage.leaving = content = max(content - passage.effective / flow * (level - passage.outside), 0.0);
      passages[half / 2] = passage;
      level = law.level(content, haematocrit, level);
      vessels.tubes[half / 2].levels[law.solute] = (passage.inside + level) / 2;
    });
  }
};

struct Deposit : Walls {
  float scale;
  WallSums* sums;

  HOST_DEVICE void operator()(Index i) const {
    const Passage passage = passages[i];
    if (passage.conductance == 0) return;
    const float share =
        min(passage.effective / (passage.points * law.diffusivity * grid.spacing), 1e3F) * WallSums::kUnit;
    const float supply = share * min(passage.inside / scale, 4.0F);
    of(i).each_cell([&](Index cell, float weight) {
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
  const Passage* passages;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const Tube& tube = vessels.tubes[i];
    const int upstream = tube.flow > 0 ? tube.ends.from : tube.ends.to;
    const int downstream = tube.flow > 0 ? tube.ends.to : tube.ends.from;
    if (vessels.nodes[upstream].is_held != 0) result.value += fabs(tube.flow) * passages[i].entering;
    if (vessels.nodes[downstream].is_held != 0) result.value -= fabs(tube.flow) * passages[i].leaving;
  }
};

}  // namespace dynascope::vasculature
