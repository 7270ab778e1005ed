// The D3Q19 lattice and where its populations are stored. Everything here is in lattice units.
//
// Populations are kept less their weights, so still fluid is all zeros and FP32 spends its digits on the flow.
// Streaming is in place, by the AA pattern (Bailey, Myre, Walsh, Lilja and Saar, ICPP 2009): a cell writes its
// outgoing populations to the slots that it read, and the meaning of the slots alternates between two layouts.
#pragma once

#include "kernels/core/vec.h"

namespace dynascope::fluid {

constexpr int kDirections = 19;

// Direction 0 rests; directions 2k + 1 and 2k + 2 are the two ways along edge k.
constexpr int kEdges = 9;

HOST_DEVICE constexpr Int3 edge_vector(int edge) {
  switch (edge) {
    case 0: return {1, 0, 0};
    case 1: return {0, 1, 0};
    case 2: return {0, 0, 1};
    case 3: return {1, 1, 0};
    case 4: return {1, -1, 0};
    case 5: return {1, 0, 1};
    case 6: return {1, 0, -1};
    case 7: return {0, 1, 1};
    default: return {0, 1, -1};
  }
}
HOST_DEVICE constexpr int forward(int edge) { return 2 * edge + 1; }
HOST_DEVICE constexpr int backward(int edge) { return 2 * edge + 2; }
HOST_DEVICE constexpr float edge_weight(int edge) { return edge < 3 ? 1.0F / 18 : 1.0F / 36; }
constexpr float kRestWeight = 1.0F / 3;

HOST_DEVICE constexpr int opposite(int direction) { return direction == 0 ? 0 : ((direction - 1) ^ 1) + 1; }
HOST_DEVICE constexpr Int3 velocity_of(int direction) {
  if (direction == 0) return {};
  return edge_vector((direction - 1) / 2) * (direction % 2 == 1 ? 1 : -1);
}
HOST_DEVICE constexpr float weight_of(int direction) {
  return direction == 0 ? kRestWeight : edge_weight((direction - 1) / 2);
}

// Settled: a cell's own slot i holds the population that has arrived along direction i.
// Departing: that population still lies in the cell that sent it, in the slot of the opposite direction.
enum class Layout : std::uint8_t { Settled, Departing };

// A periodic grid of populations. Walls are added by cutting its edges (see cuts.h).
struct Populations {
  float* values = nullptr;
  Index plane = 0;  // distance between two directions' arrays
  Int3 cells;
  Layout layout = Layout::Settled;

  // The slot of the population that arrives at `p` along `direction`. After colliding, the cell puts the population
  // that leaves the opposite way into the same slot.
  [[nodiscard]] HOST_DEVICE float& arriving(Int3 p, int direction) const {
    if (layout == Layout::Settled) return values[plane * direction + cell_index(cells, p)];
    return values[plane * opposite(direction) + cell_index(cells, wrapped(p - velocity_of(direction), cells))];
  }

  HOST_DEVICE void load(Int3 p, float (&f)[kDirections]) const {
    UNROLL
    for (int i = 0; i < kDirections; ++i) f[i] = arriving(p, i);
  }
};

}  // namespace dynascope::fluid
