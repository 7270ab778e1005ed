// Kernels that measure the vessel graph or write its attributes for drawing and export. None is part of a time step.
#pragma once

#include <cfloat>

#include "kernels/angiogenesis/tip_step.h"

namespace dynascope::angiogenesis {

struct TipStatistics {
  int growing = 0;
  int fused = 0;
  int arrived = 0;
  float first_arrival = FLT_MAX;
  float max_exit_rate = 0;  // the largest total probability that a tip moves
  Index depth = 0;          // the sum of x over the live and the arrived tips, in nodes

  HOST_DEVICE void merge(const TipStatistics& other) {
    growing += other.growing;
    fused += other.fused;
    arrived += other.arrived;
    first_arrival = min(first_arrival, other.first_arrival);
    max_exit_rate = max(max_exit_rate, other.max_exit_rate);
    depth += other.depth;
  }
};

struct MeasureTips {
  using Result = TipStatistics;
  TipStep step;

  HOST_DEVICE void operator()(Index id, Result& result) const {
    const Sprout& tip = step.sprouts[id];
    float probabilities[6];
    switch (tip.state) {
      case TipState::Growing:
        return result.merge({1, 0, 0, FLT_MAX, step.move_probabilities(tip.at, probabilities), tip.at.x});
      case TipState::Fused: return result.merge({0, 1});
      case TipState::Arrived: return result.merge({0, 0, 1, tip.end_time, 0, tip.at.x});
    }
  }
};

struct MeasuredProgress {
  TipProgress progress;
  TipStatistics statistics;
};

// As step_tips_cpu, and then MeasureTips with `unit_step_scheme`, in one launch.
MeasuredProgress step_tips_cuda(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                const StepCoefficients& unit_step_scheme, Counts* block_totals);
// The same, in a launch batched with other runs.
MeasuredProgress step_tips_batched(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                   const StepCoefficients& unit_step_scheme);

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

struct WriteNodeAttributes {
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
    // A vessel widens with the fourth root of the sprouts that it supplies, which keeps the pressure gradient uniform.
    const float radius = tip_radius * sqrtf(sqrtf(static_cast<float>(max(supplied[i], 1))));
    out.balls[i] = {grid.position(node.at) * length_unit, radius};
    out.parent[i] = node.parent;
    out.sprout[i] = node.sprout;
    out.age[i] = (now - node.birth) * time_unit;
    out.growth_factor[i] = growth_factor[cell_index(grid.cells, node.at)];
  }
};

}  // namespace dynascope::angiogenesis
