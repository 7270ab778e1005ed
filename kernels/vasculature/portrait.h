// Lays a network out for drawing and export.
#pragma once

#include "kernels/vasculature/tissue.h"

namespace dynascope::vasculature {

// What each end of each tube shows.
enum class Trait : std::uint8_t { Flow, Pressure, Age, Radius, Shear, Haematocrit, Oxygen, Cytotoxic, Antiangiogenic };
constexpr int kTraits = 9;

// Every tube has its own two ends, so that a thin branch keeps its radius up to a wide vessel. Along a vessel, the ends
// that meet agree.
struct PortrayTubes {
  Vessels vessels;
  Index count;  // of ends
  float now;
  Ball* balls;
  int* parents;
  Segment* segments;
  float* traits;  // a column for each

  HOST_DEVICE void operator()(Index i) const {
    const auto half = static_cast<int>(i);
    const graph::Adjacency& adjacency = vessels.chains.adjacency;
    const Node& node = vessels.nodes[adjacency.node_at(half)];
    const int beside = vessels.chains.onward[half ^ 1];
    const Tube& own = vessels.tubes[half / 2];
    const Tube& next = beside == kNone ? own : vessels.tubes[beside / 2];
    const auto show = [&](Trait trait, double a, double b) {
      traits[static_cast<int>(trait) * count + i] = static_cast<float>((a + b) / 2);
    };
    balls[i] = {node.place, (own.radius + next.radius) / 2};
    parents[i] = kNone;
    if (half % 2 == 0) segments[half / 2] = {half, half + 1};
    show(Trait::Flow, fabs(own.flow) * kNanolitresPerMinute, fabs(next.flow) * kNanolitresPerMinute);
    show(Trait::Pressure, node.pressure, node.pressure);
    show(Trait::Age, now - own.born, now - next.born);
    show(Trait::Radius, own.radius, next.radius);
    show(Trait::Shear, own.shear, next.shear);
    show(Trait::Haematocrit, own.haematocrit, next.haematocrit);
    show(Trait::Oxygen, own.levels[Oxygen], next.levels[Oxygen]);
    show(Trait::Cytotoxic, own.levels[Cytotoxic], next.levels[Cytotoxic]);
    show(Trait::Antiangiogenic, own.levels[Antiangiogenic], next.levels[Antiangiogenic]);
  }
};

struct SampleAtNodes {
  const Node* nodes;
  Grid grid;
  const float* field;
  float* samples;

  HOST_DEVICE void operator()(Index i) const { samples[i] = grid.sample(field, nodes[i].place); }
};

}  // namespace dynascope::vasculature
