// Writes a network's geometry and attributes for drawing and export.
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

// The attributes at each end of each tube.
enum class TubeAttribute : std::uint8_t { Flow, Pressure, Age, Radius, Shear, Haematocrit, Oxygen };
constexpr int kTubeAttributes = 7;

// Every tube has its own two ends, so that a thin branch keeps its radius up to a wide vessel. Along a vessel, the ends
// that meet agree.
struct WriteTubeAttributes {
  Vessels vessels;
  Index count;  // of ends
  float now;
  Ball* balls;
  int* parents;
  Segment* segments;
  float* attributes;  // a column for each TubeAttribute

  HOST_DEVICE void operator()(Index i) const {
    const auto half = static_cast<int>(i);
    const graph::Adjacency& adjacency = vessels.chains.adjacency;
    const Node& node = vessels.nodes[adjacency.node_at(half)];
    const int beside = vessels.chains.next_half[half ^ 1];
    const Tube& own = vessels.tubes[half / 2];
    const Tube& next = beside == kNone ? own : vessels.tubes[beside / 2];
    const auto show = [&](TubeAttribute attribute, double a, double b) {
      attributes[static_cast<int>(attribute) * count + i] = static_cast<float>((a + b) / 2);
    };
    balls[i] = {node.position, (own.radius + next.radius) / 2};
    parents[i] = kNone;
    if (half % 2 == 0) segments[half / 2] = {half, half + 1};
    show(TubeAttribute::Flow, fabs(own.flow) * kNanolitresPerMinute, fabs(next.flow) * kNanolitresPerMinute);
    show(TubeAttribute::Pressure, node.pressure, node.pressure);
    show(TubeAttribute::Age, now - own.born, now - next.born);
    show(TubeAttribute::Radius, own.radius, next.radius);
    show(TubeAttribute::Shear, own.shear, next.shear);
    show(TubeAttribute::Haematocrit, own.haematocrit, next.haematocrit);
    show(TubeAttribute::Oxygen, own.oxygen, next.oxygen);
  }
};

struct SampleAtNodes {
  const Node* nodes;
  Grid grid;
  const float* field;
  float* samples;

  HOST_DEVICE void operator()(Index i) const { samples[i] = grid.sample(field, nodes[i].position); }
};

}  // namespace dynascope::vasculature
