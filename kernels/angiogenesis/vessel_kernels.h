// Kernels that survey the vessel graph or describe it for drawing and export. None is part of a time step.
#pragma once

#include <cfloat>

#include "kernels/angiogenesis/tip_step.h"

namespace dynascope::angiogenesis {

struct TipSurvey {
  int growing = 0;
  int fused = 0;
  int arrived = 0;
  float first_arrival = FLT_MAX;
  float fastest_exit = 0;  // the largest sum of a tip's chances of moving
  Index depth = 0;         // the sum of x over the live and the arrived tips, in nodes

  HOST_DEVICE void merge(const TipSurvey& other) {
    growing += other.growing;
    fused += other.fused;
    arrived += other.arrived;
    first_arrival = min(first_arrival, other.first_arrival);
    fastest_exit = max(fastest_exit, other.fastest_exit);
    depth += other.depth;
  }
};

struct SurveyTips {
  using Result = TipSurvey;
  TipStep step;

  HOST_DEVICE void operator()(Index id, Result& result) const {
    const Sprout& tip = step.sprouts[id];
    float chances[6];
    switch (tip.fate) {
      case Fate::Growing: return result.merge({1, 0, 0, FLT_MAX, step.move_chances(tip.at, chances), tip.at.x});
      case Fate::Fused: return result.merge({0, 1});
      case Fate::Arrived: return result.merge({0, 0, 1, tip.end_time, 0, tip.at.x});
    }
  }
};

struct SurveyedProgress {
  TipProgress progress;
  TipSurvey survey;
};

// As step_tips_cuda, in a launch that other runs share. It ends with SurveyTips, by the law `surveying`.
SurveyedProgress step_tips_batched(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                   const StepLaw& surveying);

struct MarkNodes {
  Int3 cells;
  const Node* nodes;
  std::uint32_t* occupant;
  HOST_DEVICE void operator()(Index i) const {
    occupant[cell_index(cells, nodes[i].at)] = static_cast<std::uint32_t>(i);
  }
};

// Counts, at each node, the sprouts that it supplies.
struct CountSupplied {
  const Sprout* sprouts;
  const Node* nodes;
  std::int32_t* supplied;

  HOST_DEVICE void operator()(Index id) const {
    for (int node = sprouts[id].node; node >= 0; node = nodes[node].parent) atomic_add(supplied[node], 1);
  }
};

struct NodeArrays {
  Ball* balls;
  std::int32_t* parent;
  std::int32_t* sprout;
  float* age;
  float* growth_factor;
};

struct DescribeNodes {
  Grid grid;
  const Node* nodes;
  const std::int32_t* supplied;
  const float* growth_factor;
  float length_unit;
  float time_unit;
  float now;
  float tip_radius;
  NodeArrays out;

  HOST_DEVICE void operator()(Index i) const {
    const Node node = nodes[i];
    // A vessel widens with the fourth root of the sprouts that it supplies, which keeps the pressure gradient even.
    const float radius = tip_radius * sqrtf(sqrtf(static_cast<float>(max(supplied[i], 1))));
    out.balls[i] = {grid.position(node.at) * length_unit, radius};
    out.parent[i] = node.parent;
    out.sprout[i] = node.sprout;
    out.age[i] = (now - node.birth) * time_unit;
    out.growth_factor[i] = growth_factor[cell_index(grid.cells, node.at)];
  }
};

}  // namespace dynascope::angiogenesis
